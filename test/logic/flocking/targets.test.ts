import { expect, test } from 'vitest';
import { box, createSimulation, sphere } from '../../../src/index.ts';
import { gameWith } from '../../support/folders.ts';
import { nodesOf } from '../../support/worlds.ts';

/** One boid that leaves the origin along x at a speed of 5, and one post. */
async function pathPast(post, options, ticks) {
  const simulation = await createSimulation(
    gameWith(`
      const [position, velocity] = ['position', 'velocity'].map((name) => component(name, t.vec3()));
      const boid = kind('boid', { position, velocity }, { max: 10 });
      const post = kind('post', { position, velocity, collider }, { max: 10 });
      const of = colliders({ kinds: [post], position, velocity });
      const drift = system('drift', {
        each: post, reads: { velocity }, writes: { position },
        run({ position, velocity }, { dt }) { position.y[0] += velocity.y[0] * dt; },
      });
      export default defineGame({
        kinds: [boid, post],
        systems: [drift, flock({ each: boid, position, velocity, radius: 1, speed: { min: 5, max: 5, flee: 9 }, ${options} })],
        onStart(world) {
          world.spawn(boid, { velocity: { x: 5 } });
          world.spawn(post, ${JSON.stringify(post)});
        },
      });`),
  );
  return Array.from({ length: ticks }, () => {
    simulation.step();
    const [boid, { position }] = nodesOf(simulation);
    const gap = Math.hypot(...['x', 'y', 'z'].map((axis) => boid.position[axis] - position[axis]));
    return { gap, speed: Math.hypot(...Object.values(boid.velocity)) };
  });
}

const least = (path) => Math.min(...path.map(({ gap }) => gap));

test('a boid reaches a target that it would pass by with a weight of 0, or out of range', async () => {
  const seeking = async (weight, radius) =>
    least(
      await pathPast(
        { position: { x: 10, z: 8 }, collider: box(0, 0, 0) },
        `targets: [{ of, radius: ${radius}, weight: ${weight} }]`,
        120,
      ),
    );
  expect(await seeking(20, 50)).toBeLessThan(0.5);
  expect(await seeking(0, 50)).toBeCloseTo(8);
  expect(await seeking(20, 7)).toBeCloseTo(8);
});

test('a boid flees a target at its fleeing speed, and slows again when it is out of range', async () => {
  const path = await pathPast(
    { position: { x: -2 }, collider: sphere(1) },
    'targets: [{ of, radius: 6, weight: 60, flee: true }]',
    60,
  );
  expect(Math.max(...path.map(({ speed }) => speed))).toBeCloseTo(9);
  expect(path.at(-1).speed).toBeCloseTo(5);
});

test.each([
  ['dead ahead', { position: { x: 15 } }],
  ['that moves across its path', { position: { x: 15, y: 18 }, velocity: { y: -6 } }],
])('a boid steers round an obstacle %s, and hits it with a weight of 0', async (_, post) => {
  const avoiding = async (weight) =>
    least(
      await pathPast(
        { ...post, collider: sphere(3) },
        `obstacles: { of, lookAhead: 1.5, clearance: 0.5, weight: ${weight} }`,
        180,
      ),
    );
  expect(await avoiding(30)).toBeGreaterThan(3);
  expect(await avoiding(0)).toBeLessThan(0.5);
});
