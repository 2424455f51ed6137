/** Random arguments rarely get past a kernel's first check, so this damages those of calls that worked. */
import { box, sphere } from 'shoal';
import { expect, test } from 'vitest';
import { columnTypes } from '../../../protocol/field.ts';
import { Generator } from '../../../src/data/random.ts';
import { planGuidance } from '../../../src/logic/flocking/guidance.ts';
import { runWhole } from '../../../src/logic/jobs/job.ts';
import { loadGame } from '../../../src/system/loading/load-game.ts';
import { startRecordOf } from '../../../src/system/room-options.ts';
import { Simulation } from '../../../src/system/simulation.ts';
import { LocalRoom } from '../../../src/system/tick/local-room.ts';
import { gameWith } from '../../support/folders.ts';
import { everyWidth, kernels } from '../../support/worlds.ts';
import { arenaSource } from './scenes.ts';

const KEPT_BYTES = 1 << 15;
const ODD_WORDS = [
  0, 1, 2, 15, 17, 300, 0x7f800000, 0x7fc00000, 0x7ff00000, 0x7ff80000, 0x7fefffff, 0xffffffff,
];
/** Columns are reserved for far more rows than these calls use, but the meshes are all needed. */
const copyOf = (value) =>
  ArrayBuffer.isView(value)
    ? value.slice(
        0,
        value.buffer instanceof SharedArrayBuffer ? KEPT_BYTES / value.BYTES_PER_ELEMENT : undefined,
      )
    : value;

/** A call of each collision kernel, with copies of its arguments. */
async function recordCalls() {
  const calls = new Map();
  const recording = Object.entries(kernels).map(([name, kernel]) => {
    const record = (...values) => {
      calls.set(name, values.map(copyOf));
      return kernel(...values);
    };
    return [name, /Mesh|Collider|Overlaps|Nearest|Shapes|Contacts|guide/.test(name) ? record : kernel];
  });
  const source = arenaSource(3, 'systems: [contacts(physics)]');
  const game = await loadGame(gameWith(source), () => {});
  const local = new LocalRoom(game, Object.fromEntries(recording), false);
  local.run(startRecordOf(game.definition, 1));
  const simulation = new Simulation(local);
  const { state, scratch } = local.room;
  const [physics] = game.definition.colliders;
  const nodes = Array.from({ length: 40 }, (_, index) =>
    simulation.world.spawn(game.definition.kinds[1], {
      position: { x: index % 5, y: index % 7 },
      velocity: { x: 9 },
      collider: index % 2 ? box(1, 1, 1) : sphere(1),
      model: index % 8 === 7 ? 'hills' : 'none',
    }),
  );
  simulation.step();
  const queries = simulation.world.query(physics);
  const point = { x: -1, y: 1, z: 0.5 };
  queries.overlap(point, box(2, 2, 2));
  queries.nearest(point);
  queries.sweep({ ...point, x: -9 }, { x: 1, y: 0, z: 0 }, 1);
  queries.moveAndSlide(nodes[0], point);
  const table = state.kinds[1];
  const boids = { table, position: table.parts.get('position'), velocity: table.parts.get('velocity') };
  const workshop = { state, scratch, carve: (scalar, length) => new columnTypes[scalar](length) };
  runWhole(
    planGuidance('test', boids, [], { of: physics, lookAhead: 1, clearance: 1, weight: 1 }, workshop).job,
  );
  return calls;
}

const calls = await recordCalls();

test.each(everyWidth)(
  'damaged arguments and scratch give an error or nonsense, never a crash, with $simd',
  (tried) => {
    const random = new Generator();
    random.key(41, 0, 0, 0);
    expect(calls.size).toBe(12);
    for (const [name, recorded] of calls) {
      let answered = 0;
      for (let round = 0; round < 150; round++) {
        const values = recorded.map(copyOf);
        for (let left = random.integer(1, 3); left > 0; left--) {
          const place = random.chance(0.4) ? 0 : random.integer(0, values.length - 1);
          if (!ArrayBuffer.isView(values[place]) || random.chance(0.1)) {
            values[place] = random.pick([...ODD_WORDS, ...values]);
            continue;
          }
          const words = new Uint32Array(values[place].buffer, 0, values[place].byteLength >> 2);
          const reach = Math.min(words.length, random.pick([8, 400, 4000]));
          for (let count = random.pick([1, 5, 200]); count > 0 && reach > 0; count--)
            words[random.integer(0, reach - 1)] = random.chance(0.7)
              ? random.pick(ODD_WORDS)
              : random.integer(0, 2 ** 31);
        }
        try {
          tried[name](...values);
          answered++;
        } catch (error) {
          expect(error).toBeInstanceOf(RangeError);
        }
      }
      expect(answered, name).toBeGreaterThan(10);
    }
  },
);
