import { describe, expect, test } from 'vitest';
import { referenceStep } from '../../support/flock-reference.ts';
import {
  boidsOf,
  cloud,
  cube,
  expectAgreement,
  expectClose,
  flocksOf,
  randomOf,
  speciesId,
} from '../../support/flocks.ts';
import { guid } from '../../support/folders.ts';
import { range } from '../../support/layouts.ts';
import { everyWidth, kernels } from '../../support/worlds.ts';

const flattened = (boids) => boids.map(([x, y, , vx, vy]) => [x, y, 0, vx, vy, 0]);

async function after(ticks, boids, settings) {
  const [simulation] = await flocksOf(boids, settings, [kernels]);
  simulation.step(ticks);
  return boidsOf(simulation);
}

test.each(range(0, 60))(
  'any mix of features agrees with the reference at every width: seed %i',
  async (seed) => {
    const random = randomOf(100 + seed);
    const sometimes = (make) => (random.chance(0.5) ? make() : undefined);
    const isFlat = random.chance(0.35);
    const min = [0, 1, 2].map((axis) => (isFlat && axis === 2 ? 0 : random.integer(-50, 50)));
    const max = min.map((low, axis) => (isFlat && axis === 2 ? 0 : low + random.pick([3, 11, 13, 25, 200])));
    const rule = () => ({
      weight: random.pick([0, 1, 3]),
      ...sometimes(() => ({ radius: random.range(1, 5) })),
      ...sometimes(() => ({ angle: random.range(0.5, 6) })),
    });
    const speed = () => ({ min: random.range(0, 4), max: random.range(4, 9), flee: random.range(9, 20) });
    const some = () => range(0, 4).filter(() => random.chance(0.4));
    const boids = cloud(
      random,
      random.integer(2, 250),
      min,
      max.map((high, axis) => Math.min(high, min[axis] + 30)),
    );
    await expectAgreement(isFlat ? flattened(boids) : boids, {
      ...{
        isFlat,
        min,
        max,
        separation: rule(),
        cohesion: rule(),
        chase: rule(),
        flee: rule(),
        speed: speed(),
      },
      alignment: { ...rule(), withSelf: random.chance(0.3) },
      maxForce: sometimes(() => random.range(1, 20)),
      edges: random.pick(['hard', 'wrap', { margin: 2, weight: 30 }]),
      ...sometimes(() => ({
        species: range(0, 4).map(() => ({
          speed: speed(),
          schoolsWith: some(),
          chases: some(),
          flees: some(),
        })),
        kinds: boids.map(() => random.integer(0, 3)),
      })),
    });
  },
);

describe('each rule does its part, and nothing when its weight is 0', () => {
  const off = { separation: 0, alignment: 0, cohesion: 0, speed: { min: 0, max: 100 } };
  const pair = [
    [0, 0, 0, 1, 0, 0],
    [0, 2, 0, 0, 0, 3],
  ];
  const hunt = (relation) => ({ kinds: [0, 1], species: [{ [relation]: [1] }, {}] });

  test.each([
    ['separation pushes away', 'separation', {}, [1, -0.5, 0]],
    ['alignment takes up the velocity of others', 'alignment', {}, [0, 0, 3]],
    ['cohesion pulls in', 'cohesion', {}, [1, 2, 0]],
    ['chasing heads for prey', 'chase', hunt('chases'), [1, 1, 0]],
    ['fleeing heads away from a predator', 'flee', hunt('flees'), [1, -1, 0]],
  ])('%s', async (_, rule, more, expected) => {
    const velocityWith = async (setting) =>
      (await after(1, pair, { ...off, ...more, [rule]: setting }))[0].slice(3);
    expectClose([await velocityWith(30)], [expected]);
    for (const blind of [0, { weight: 30, radius: 1.9 }, { weight: 30, angle: 3 }])
      expect(await velocityWith(blind)).toEqual([1, 0, 0]);
  });

  test('a boid that flees may go faster than its usual top speed', async () => {
    const speed = { min: 0, max: 2, flee: 7 };
    const boids = [
      [0, 0, 0, 50, 0, 0],
      [-1, 0, 0, 50, 0, 0],
      [90, 0, 0, 50, 0, 0],
    ];
    const moved = await after(1, boids, { ...off, speed, kinds: [0, 1, 0], species: [{ flees: [1] }, {}] });
    expect(moved.map((values) => values[3])).toEqual([7, 2, 2].map((value) => expect.closeTo(value, 4)));
  });

  test('by default a listed species schools with its own value alone, and the rest with each other', async () => {
    const boids = range(0, 4).map((at) => [0, 0, 0, at, 0, 0]);
    const moved = await after(1, boids, { ...off, alignment: 30, kinds: [0, 1, 2, 3], species: [{}, {}] });
    expect(moved.map((values) => values[3])).toEqual([0, 1, 3, 2]);
  });
});

test.each(['hard', 'wrap', 'soft'])('%s edges keep a flock in its bounds', async (edges) => {
  const coordinates = (
    await after(300, cloud(randomOf(4), 200, [8, 8, 8], [22, 22, 22]), { ...cube(30), edges })
  ).flatMap((values) => values.slice(0, 3));
  const slack = edges === 'soft' ? 2 : 0;
  expect([Math.min(...coordinates) >= -slack, Math.max(...coordinates) <= 30 + slack]).toEqual([true, true]);
});

test('boids in a huge wrapping space still meet across its edge', async () => {
  await expectAgreement(
    [
      [1, 5, 5, 6, 0, 0],
      [8191, 5, 6, 0, 6, 0],
      [4096, 8191.5, 1, 0, 0, 6],
      [4096, 1, 8190.5, 6, 0, 0],
    ],
    { ...cube(8192), edges: 'wrap' },
  );
});

test.each([false, true])(
  'in a flock of several waves, boids meet across every wrapping edge: 2D %s',
  async (isFlat) => {
    const side = isFlat ? 600 : 120;
    const bounds = { min: [0, 0, 0], max: [side, side, isFlat ? 0 : side] };
    const settings = { ...bounds, isFlat, edges: 'wrap' };
    const crowd = cloud(randomOf(8), 110_000, bounds.min, bounds.max);
    const [simulation] = await flocksOf(isFlat ? flattened(crowd) : crowd, settings, [kernels]);
    const before = boidsOf(simulation);
    simulation.step();
    const moved = boidsOf(simulation);
    const isClose = (first, second) => Math.abs(Math.abs(first - second) - side / 2) > side / 2 - 5;
    for (let index = 0; index < before.length; index += 499) {
      const own = before[index];
      const near = before.filter(
        (other) =>
          isClose(other[0], own[0]) &&
          isClose(other[1], own[1]) &&
          isClose(other[2], own[2]) &&
          other !== own,
      );
      expectClose([moved[index]], referenceStep([own, ...near], settings).slice(0, 1));
    }
  },
);

test('inactive nodes, and those that `where` leaves out, neither move nor are seen', async () => {
  const boids = cloud(randomOf(5), 300, [0, 0, 0], [12, 12, 12]).map((values) => values.map(Math.fround));
  const [kinds, placements] = [
    boids.map((_, at) => +(at % 5 === 0)),
    boids.map((_, at) => ({ active: at % 3 !== 0 })),
  ];
  const isIn = (_, at) => kinds[at] === 0 && placements[at].active;
  const moved = await after(1, boids, {
    kinds,
    placements,
    where: { group: guid(1), values: [speciesId(0)] },
  });
  expectClose(moved.filter(isIn), referenceStep(boids.filter(isIn), {}));
  expect(moved.filter((...values) => !isIn(...values))).toEqual(
    boids.filter((...values) => !isIn(...values)),
  );
});

test('coincident boids at rest make no NaN, with every feature on', async () => {
  const rule = { angle: 1, radius: 3 };
  const settings = {
    ...cube(10),
    edges: 'wrap',
    maxForce: 1,
    maxNeighbours: 3,
    separation: rule,
    alignment: rule,
    cohesion: rule,
  };
  const moved = await after(3, Array(50).fill([5, 5, 5, 0, 0, 0]), {
    ...settings,
    kinds: range(0, 50).map((at) => at % 2),
    species: [{ chases: [1] }, { flees: [0] }],
  });
  expect(moved).toEqual(Array(50).fill([5, 5, 5, 0, 0, 0]));
});

test('far-apart boids take no more scratch than close ones', () => {
  expect(kernels.flockScratchBytes(1_000_000) / 1_000_000).toBeLessThan(70);
});

describe('a cap on neighbours', () => {
  const counting = { separation: 0, cohesion: 0, alignment: 30, speed: { min: 0, max: 1e9 } };

  test('changes nothing where there is no crowd', async () => {
    await expectAgreement(cloud(randomOf(6), 400, [0, 0, 0], [25, 25, 25]), {
      ...cube(25),
      maxNeighbours: 32,
    });
  });

  test('is the most neighbours that a boid takes', async () => {
    // Each boid has a bit of its own as its speed, so the mean that it takes up shows whom it saw.
    const boids = range(0, 16).map((at) => [0, 0, 0, 2 ** at, 0, 0]);
    const totals = (await after(1, boids, { ...counting, maxNeighbours: 4 })).map((values) =>
      Math.round(4 * values[3]),
    );
    expect(totals.map((total) => total.toString(2).replaceAll('0', '').length)).toEqual(Array(16).fill(4));
  });

  test('gives the same bits at every width in a dense crowd, and pulls it to no side', async () => {
    const boids = cloud(randomOf(7), 20_000, [0, 0, 0], [16, 16, 16]).map((values) => [
      ...values.slice(0, 3),
      0,
      0,
      0,
    ]);
    const simulations = await flocksOf(
      boids,
      { ...counting, alignment: 0, cohesion: 30, maxNeighbours: 32 },
      everyWidth,
    );
    for (const simulation of simulations) simulation.step();
    expect(new Set(simulations.map(({ hash }) => hash)).size).toBe(1);
    const moved = boidsOf(simulations[0]);
    expect(moved.filter((values) => values[3] !== 0).length).toBeGreaterThan(19_900);
    // The mean offset to a boid's neighbours, which lie up to 4 away.
    for (const axis of [3, 4, 5])
      expect(Math.abs(moved.reduce((total, values) => total + values[axis], 0) / moved.length)).toBeLessThan(
        0.15,
      );
  });
});
