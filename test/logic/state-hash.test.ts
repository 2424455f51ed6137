import { xxh64 } from '@node-rs/xxhash';
import { expect, test } from 'vitest';
import { formatHash } from '../../protocol/replay-format.ts';
import { copyRegions } from '../../src/data/snapshot.ts';
import { simulate } from '../support/worlds.ts';

const PIECE = 256 * 1024;

/** As docs/determinism.md defines it. */
function referenceHash(regions) {
  const pieces = [];
  let at = 0;
  for (let rest of regions) {
    while (rest.length > 0) {
      const part = rest.subarray(0, PIECE - (at % PIECE));
      pieces[Math.floor(at / PIECE)] ??= [];
      pieces.at(-1).push(part);
      at += part.length;
      rest = rest.subarray(part.length);
    }
  }
  const digests = BigUint64Array.from(pieces, (parts) =>
    [
      ...parts.filter(({ length }) => length >= 512),
      Buffer.concat(parts.filter(({ length }) => length < 512)),
    ]
      .filter(({ length }) => length > 0)
      .reduce((seed, part) => xxh64(part, seed), 0n),
  );
  return xxh64(new Uint8Array(digests.buffer));
}

test.each([1, 50, 127, 128, 3000, 70_000])(
  'the hash covers just the used bytes of a full kind of %i, as it empties',
  async (count) => {
    const simulation = await simulate(`
    const noise = component('noise', t.struct({ wide: t.f64(), narrow: t.u8(), plain: t.f32() }));
    const cell = kind('cell', { noise }, { max: ${count} });
    const thin = system('thin', { each: cell, run(_, { start, end, node, queue, random }) {
      for (let row = start; row < end; row++) if (random.chance(0.4)) queue.despawn(node(row));
    } });
    export default defineGame({ kinds: [cell], systems: [thin], onStart(world) {
      while (world.spawn(cell, { noise: { wide: Math.random(), narrow: 7, plain: Math.random() } }));
    } });`);
    for (let tick = 0; tick < 5; tick++) {
      expect(simulation.hash).toBe(formatHash(referenceHash(copyRegions(simulation.state))));
      simulation.step();
    }
  },
);
