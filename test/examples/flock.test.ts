import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createSimulation } from '../../src/index.ts';
import { shoal } from '../support/command.ts';
import { referenceStep } from '../support/flock-reference.ts';
import { example, folderWith } from '../support/folders.ts';
import { nodesOf } from '../support/worlds.ts';

test('given boids move as the standard model says, and are dumped in their order', async () => {
  const boids = [
    [1, 1, 1, 5, 0, 0],
    [2, 1, 1, 0, 6, 0],
    [9.9, 9, 9, 8, 0, 0],
    [2, 3, 1, 0, 0, -20],
  ];
  const folder = folderWith({ 'options.json': { side: 10, boids } });
  const [options, dump] = ['options.json', 'dump.json'].map((name) => join(folder, name));
  const { json } = await shoal([
    'run',
    example('flock'),
    '--ticks',
    1,
    '--options',
    options,
    '--dump',
    dump,
    '--json',
  ]);
  expect(json).toMatchObject({ ticks: 1, nodes: 4 });
  const close = (values) =>
    Object.fromEntries(['x', 'y', 'z'].map((axis, at) => [axis, expect.closeTo(values[at], 4)]));
  expect(JSON.parse(readFileSync(dump, 'utf8'))).toMatchObject({
    tick: 1,
    nodes: referenceStep(boids, { min: [0, 0, 0], max: [10, 10, 10] }).map((values) => ({
      kind: 'boid',
      components: { position: close(values), velocity: close(values.slice(3)) },
    })),
  });
});

test('random boids fill a cube sized for about 20 neighbours, at speeds from 5 to 10', async () => {
  const simulation = await createSimulation(example('flock'), { options: { count: 5000 } });
  const side = Math.cbrt((5000 * (4 / 3) * Math.PI * 64) / 20);
  const boids = nodesOf(simulation);
  const coordinates = boids.flatMap(({ position }) => Object.values(position));
  const speeds = boids.map(({ velocity }) => Math.hypot(...Object.values(velocity)));
  expect(boids).toHaveLength(5000);
  expect([Math.min(...coordinates), Math.max(...coordinates)]).toEqual([
    expect.closeTo(0, 1),
    expect.closeTo(side, 1),
  ]);
  expect([Math.min(...speeds), Math.max(...speeds)]).toEqual([expect.closeTo(5, 1), expect.closeTo(10, 1)]);
});
