/** The save was made by: node bin/shoal.js run test/fixtures/arena --ticks 3 --save test/fixtures/arena/version-1.save.json */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createSimulation } from '../../src/index.ts';
import { guid, root } from '../support/folders.ts';

const arena = join(root, 'test/fixtures/arena');

test.each([
  ['layers, a prefab and a scene', (simulation) => simulation.step(3)],
  [
    'a save with a flow and contacts',
    (simulation) =>
      expect(simulation.load(readFileSync(join(arena, 'version-1.save.json'), 'utf8'))).toEqual([]),
  ],
])('%s of version 1 can be opened whole', async (_, open) => {
  const simulation = await createSimulation(arena);
  open(simulation);
  simulation.step();
  const { nodes, resources } = simulation.dump();
  const [goal, beside] = nodes.map(({ handle }) => handle);
  expect(nodes.map(({ components }) => [components.position.x, components.collider.radius])).toEqual([
    [0, 1],
    [1, 1],
    [0, 1],
  ]);
  expect(simulation.world.hasTag(goal, guid(4))).toBe(true);
  expect(resources).toMatchObject({
    flow: { state: 'play', endsAt: 10 },
    touching: { pairs: [{ a: goal, b: beside }] },
  });
  simulation.step(6);
  expect(simulation.dump().nodes).toEqual([]);
});
