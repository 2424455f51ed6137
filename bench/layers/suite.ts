import { deepStrictEqual, strictEqual } from 'node:assert';
import * as bitecs from 'bitecs';
import type { Handle } from 'shoal';
import { Generator } from '../../src/data/random.ts';
import { nanosecondsEach, type Suite, takeTurns } from '../case.ts';
import { EMPTY_TICK, openLocally } from '../local-game.ts';
import { Marked, mote, NODES, position, Zone } from './game.ts';

const BITECS = 'bitECS 0.4';
const zones = Object.values(Zone.values);
const random = new Generator();
random.key(1, 0, 0, 0);
const zoneOfNode = Uint8Array.from({ length: NODES }, () => random.integer(0, zones.length - 1));
const speedOf = (index: number): number => (index % 64) / 8;

async function populate() {
  const { local, world } = await openLocally('bench/layers');
  const nodes = Float64Array.from(zoneOfNode, (zone, index) => {
    const velocity = { x: speedOf(index), y: 1, z: -2 };
    return world.spawn(mote, { velocity }, { layers: [zones[zone]] }) as Handle;
  }) as unknown as Handle[];
  return { local, world, nodes };
}

function populateBitecs(...components: object[]) {
  const world = bitecs.createWorld();
  const entities = Uint32Array.from({ length: NODES }, () => {
    const entity = bitecs.addEntity(world);
    for (const component of components) bitecs.addComponent(world, entity, component);
    return entity;
  });
  return { world, entities };
}

// At the top of the module, bitECS's columns are constants to the optimiser, which is its fastest form.
// They are staggered, so that they do not compete for the same cache sets.
const [x, y, z, vx, vy, vz] = Array.from({ length: 6 }, (_, index) =>
  new Float32Array(NODES + 1024).subarray(144 * (index + 1)),
);
const Position = { x, y, z };
const Velocity = { x: vx, y: vy, z: vz };

function moveEntities(entities: Readonly<Uint32Array>, dt: number): void {
  for (let index = 0; index < entities.length; index++) {
    const entity = entities[index];
    x[entity] += vx[entity] * dt;
    y[entity] += vy[entity] * dt;
    z[entity] += vz[entity] * dt;
  }
}

/** Without a branch, which for a random column is several times faster than with one. */
function filterInJavaScript(column: Int32Array, mask: number, rows: Uint32Array): number {
  let count = 0;
  for (let row = 0; row < column.length; row++) {
    const bits = column[row] & mask;
    rows[count] = row;
    count += (bits | -bits) >>> 31;
  }
  return count;
}

const repeated = (times: number, work: () => void) => (): number =>
  nanosecondsEach(NODES * times, () => {
    for (let time = 0; time < times; time++) work();
  });

export default {
  async 'mask-filter'() {
    const { world } = await populate();
    const mask = Zone.mask(...zones.filter((_, index) => index % 4 === 1));
    const bits = world.bind(mask).toUint32() | 0;
    const column = Int32Array.from(zoneOfNode, (zone) => 1 << zone);
    const rows = new Uint32Array(NODES + 1);
    const matches = filterInJavaScript(column, bits, rows);
    deepStrictEqual(world.rows(mote, mask), rows.subarray(0, matches));

    // A copy that reads and writes as many bytes in all as the filter must.
    const [from, to] = [0, 1].map(() => new Uint8Array((NODES + 4 * matches) / 2).fill(1));
    const [value, peerValue, copy] = await takeTurns(
      15,
      repeated(20, () => world.rows(mote, mask)),
      repeated(20, () => filterInJavaScript(column, bits, rows)),
      repeated(20, () => to.set(from)),
    );
    const details = { matches, timesTheCopyOfItsBytes: value / copy };
    return {
      value,
      unit: 'ns a node',
      peer: 'a JavaScript loop over a 32-bit mask column',
      peerValue,
      details,
    };
  },

  async 'tag-edit'() {
    const { world, nodes } = await populate();
    const peer = populateBitecs();
    const tag = {};
    // Both sides keep the index that finding by tag needs.
    bitecs.query(peer.world, [tag]);
    const pass =
      (add: (index: number) => void, remove: (index: number) => void, count: () => number) => (): number => {
        const each = (edit: (index: number) => void, expected: number): number => {
          const time = nanosecondsEach(NODES, () => {
            for (let index = 0; index < NODES; index++) edit(index);
          });
          strictEqual(count(), expected);
          return time;
        };
        return each(add, NODES) + each(remove, 0);
      };
    const [value, peerValue] = await takeTurns(
      3,
      pass(
        (index) => world.addTag(nodes[index], Marked),
        (index) => world.removeTag(nodes[index], Marked),
        () => world.count(mote, Marked),
      ),
      pass(
        (index) => bitecs.addComponent(peer.world, peer.entities[index], tag),
        (index) => bitecs.removeComponent(peer.world, peer.entities[index], tag),
        () => bitecs.query(peer.world, [tag]).length,
      ),
    );
    return { value, unit: 'ns an add and a remove', peer: BITECS, peerValue };
  },

  async 'tag-find'() {
    const { world, nodes } = await populate();
    const timeToFind = async (expected: number): Promise<number> => {
      strictEqual(world.findAll(Marked).length, expected);
      const [time] = await takeTurns(25, () => nanosecondsEach(expected, () => world.findAll(Marked)));
      return time;
    };
    const spread = (count: number, offset: number): Handle[] =>
      Array.from({ length: count }, (_, index) => nodes[index * (NODES / count) + offset]);
    for (const node of spread(100_000, 1)) world.addTag(node, Marked);
    const many = await timeToFind(100_000);
    for (const node of spread(1000, 0)) world.addTag(node, Marked);
    for (const node of spread(100_000, 1)) world.removeTag(node, Marked);
    const value = await timeToFind(1000);
    const [peerValue] = await takeTurns(5, () =>
      nanosecondsEach(1000, () =>
        strictEqual(nodes.filter((node) => world.hasTag(node, Marked)).length, 1000),
      ),
    );
    const details = { with100000Matches: many };
    return {
      value,
      unit: 'ns a match, for 1,000 after 100,000 removals',
      peer: 'asking every node',
      peerValue,
      details,
    };
  },

  async move() {
    const { local, world, nodes } = await populate();
    local.run(EMPTY_TICK);
    const [job] = local.room.fastestView().jobs.filter(({ owner }) => owner === 'system "move"');
    const peer = populateBitecs(Position, Velocity);
    for (const [index, entity] of peer.entities.entries()) {
      [Velocity.x[entity], Velocity.y[entity], Velocity.z[entity]] = [speedOf(index), 1, -2];
    }
    const query = () => bitecs.query(peer.world, [Position, Velocity], bitecs.asBuffer) as Uint32Array;
    moveEntities(query(), 1 / 30);

    const [value, peerValue] = await takeTurns(
      15,
      repeated(10, () => {
        for (let chunk = 0, chunks = job.prepare(); chunk < chunks; chunk++) job.run(chunk);
      }),
      repeated(10, () => moveEntities(query(), 1 / 30)),
    );
    for (let index = 0; index < NODES; index += 9973) {
      const entity = peer.entities[index];
      deepStrictEqual(world.get(nodes[index], position), {
        x: Position.x[entity],
        y: Position.y[entity],
        z: Position.z[entity],
      });
    }
    return { value, unit: 'ns a node', peer: BITECS, peerValue };
  },
} satisfies Suite;
