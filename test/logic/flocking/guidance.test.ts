import fc from 'fast-check';
import { box, sphere } from 'shoal';
import { describe, expect, test } from 'vitest';
import { columnTypes } from '../../../protocol/field.ts';
import { checkGuidance, planGuidance } from '../../../src/logic/flocking/guidance.ts';
import { runWhole } from '../../../src/logic/jobs/job.ts';
import { ScratchStores } from '../../../src/logic/systems/scratch.ts';
import { layers, Physics, Team } from '../collision/arena.ts';
import { arrayOf, between, dot, firstTouch, fromSurface, norm, plus } from '../collision/reference.ts';
import { arbitrariesOf, openArena } from '../collision/scenes.ts';

const arenas = { 2: await openArena(2), 3: await openArena(3) };
const at = (x, y = 0, z = 0) => ({ x, y, z });
const WEIGHT = 3;
/** Boids are things in this layer, so that a mask can leave them out. */
const BOIDS = 77;
const scenery = Physics.mask(...layers.filter((_, index) => index !== BOIDS));
const boid = (position, velocity = {}) => ({ position, velocity, collider: sphere(0), layer: BOIDS });

/** Plans guidance as a system would. The result runs it, and gives a node's push and whether it flees. */
function guidanceOf({ simulation: { state }, thing, physics }, targets, obstacles = undefined) {
  const carve = (scalar, length) => new columnTypes[scalar](length);
  const workshop = { state, carve, dt: 1 / 30, scratch: new ScratchStores() };
  const table = state.table(thing);
  const boids = { table, position: table.parts.get('position'), velocity: table.parts.get('velocity') };
  const complete = (options) => options && { of: physics, weight: WEIGHT, ...options };
  const {
    job: guide,
    push,
    fleeing,
  } = planGuidance('flock', boids, targets.map(complete), complete(obstacles), workshop);
  return () => {
    for (const job of workshop.scratch.withUpkeep([guide], ({ jobs }) => jobs)) runWhole(job);
    return ({ node }) => ({
      push: push.map((column) => column[table.rowOf(node)]),
      flees: fleeing[table.rowOf(node)] === 1,
    });
  };
}

describe.each([3, 2])('in %iD', (axes) => {
  const arena = arenas[axes];
  const { bodies, vector } = arbitrariesOf(axes, axes === 2 ? 12 : 6);
  // Schools of 16, some of which are in open water.
  const school = fc.tuple(
    vector(axes === 2 ? 14 : 8),
    fc.array(fc.tuple(vector(1), vector(5)), { minLength: 16, maxLength: 16 }),
  );
  const schools = fc
    .array(school, { minLength: 3, maxLength: 3 })
    .map((all) =>
      all.flatMap(([center, members]) =>
        members.map(([offset, velocity]) =>
          boid(
            Object.fromEntries(
              Object.keys(center).map((axis) => [axis, Math.fround(center[axis] + offset[axis])]),
            ),
            velocity,
          ),
        ),
      ),
    );

  test.each([false, true])('a boid is pushed along the line to its nearest target, with flee %s', (flee) => {
    const run = guidanceOf(arena, [{ radius: 2.9, flee, mask: scenery }]);
    let pushed = 0;
    const property = fc.property(schools, bodies(12), (boids, others) => {
      const all = arena.fill([...boids, ...others]);
      const parts = all.slice(boids.length).flatMap((body) => body.parts);
      const resultOf = run();
      for (const each of all.slice(0, boids.length)) {
        const distance = fromSurface(arrayOf(each.position), parts);
        const { push, flees } = resultOf(each);
        expect(flees).toBe(flee && distance <= 2.9);
        if (Math.abs(distance) < 1e-6) continue;
        expect(norm(push)).toBeCloseTo(distance > 2.9 || (distance < 0 && !flee) ? 0 : WEIGHT, 5);
        if (distance > 2.9 || distance < 0) continue;
        const reached = plus(arrayOf(each.position), push, ((flee ? -1 : 1) * distance) / WEIGHT);
        expect(fromSurface(reached, parts)).toBeCloseTo(0, 4);
        pushed++;
      }
    });
    fc.assert(property, { seed: 51, numRuns: 60 });
    expect(pushed).toBeGreaterThan(100);
  });

  test('a boid steers across its way to the first obstacle, more as that is sooner', () => {
    const run = guidanceOf(arena, [], { lookAhead: 0.5, clearance: 0.7, mask: scenery });
    let pushed = 0;
    const property = fc.property(schools, bodies(12), (boids, others) => {
      const all = arena.fill([...boids, ...others]);
      const obstacles = all.slice(boids.length).filter(({ parts }) => parts.length > 0);
      const resultOf = run();
      for (const each of all.slice(0, boids.length)) {
        const { push } = resultOf(each);
        expect(norm(push)).toBeLessThan(WEIGHT + 1e-5);
        const ahead = obstacles.map(({ parts, velocity }) => {
          const heading = plus(arrayOf(each.velocity), arrayOf(velocity), -1);
          return { heading, time: firstTouch(arrayOf(each.position), heading, 0.7, 0.5, parts) };
        });
        const first = Math.min(...ahead.map(({ time }) => time), 0.5);
        if (first === 0) continue;
        expect(norm(push)).toBeCloseTo(WEIGHT * (1 - first / 0.5), 4);
        if (first === 0.5) continue;
        expect(dot(push, ahead.find(({ time }) => time === first).heading)).toBeCloseTo(0, 3);
        pushed++;
      }
    });
    fc.assert(property, { seed: 52, numRuns: 80 });
    expect(pushed).toBeGreaterThan(50);
  });
});

describe('guidance', () => {
  const arena = arenas[3];
  const { fill, world, physics } = arena;
  const avoid = guidanceOf(arena, [], { lookAhead: 2, clearance: 1 });
  const rock = { position: at(10), collider: sphere(2) };

  test('a boid turns to the side of an obstacle that it is already on', () => {
    const [above, below] = fill([boid(at(0, 2), at(5)), boid(at(0, -2), at(5)), rock]);
    const resultOf = avoid();
    expect([above, below].map((each) => resultOf(each).push.map(Math.sign))).toEqual([
      [0, 1, 0],
      [0, -1, 0],
    ]);
  });

  test.each([at(5), at(0, 5), at(0, 0, -5)])('a boid that is head-on at %o still turns', (velocity) => {
    const [each] = fill([
      boid(at(-velocity.x, -velocity.y, -velocity.z), velocity),
      { collider: box(1, 1, 1) },
    ]);
    const { push } = avoid()(each);
    expect([norm(push), dot(push, arrayOf(velocity))]).toEqual([
      expect.closeTo(WEIGHT * 0.7),
      expect.closeTo(0),
    ]);
  });

  test('a still boid dodges what comes at it, and ignores what keeps pace with it', () => {
    const [still, along] = fill([boid(at(0, 1)), boid(at(5, -1), at(-5)), { ...rock, velocity: at(-5) }]);
    const resultOf = guidanceOf(arena, [], { lookAhead: 2, clearance: 1, mask: scenery })();
    expect(resultOf(still).push[1]).toBeGreaterThan(0);
    expect(resultOf(along).push).toEqual([0, 0, 0]);
  });

  test('inside the clearance a boid is pushed outwards, even from the very centre', () => {
    const [near, centered] = fill([boid(at(10, 0, 2.5)), boid(at(10)), rock]);
    const resultOf = avoid();
    expect(resultOf(near).push).toEqual([0, 0, WEIGHT]);
    expect(norm(resultOf(centered).push)).toBeCloseTo(WEIGHT);
  });

  test('a boid never heeds itself, and coincident ones give no NaN', () => {
    const run = guidanceOf(arena, [{ radius: 5, flee: true }], { lookAhead: 1, clearance: 1 });
    const [alone, ...crowd] = fill([boid(at(50)), ...new Array(40).fill(boid(at(0)))]);
    const resultOf = run();
    expect(resultOf(alone)).toEqual({ push: [0, 0, 0], flees: false });
    for (const each of crowd)
      expect([norm(resultOf(each).push) > 0, resultOf(each).flees]).toEqual([true, true]);
  });

  test('targets add up, for the active boids of their species alone, in every chunk', () => {
    const run = guidanceOf(arena, [
      { radius: 20, mask: Physics.mask(layers[129]), species: Team.mask(Team.values.Blue) },
      { radius: 20, mask: Physics.mask(layers[33]), flee: true, weight: 1 },
    ]);
    const targets = [
      { ...rock, layer: 129 },
      { isDot: true, position: at(0, 4), layer: 33 },
    ];
    const all = fill([...targets, ...new Array(9000).fill(boid(at(0)))]);
    const [red, blue, asleep] = all.slice(-3);
    for (const { node } of [blue, asleep]) world.setLayer(node, Team, Team.values.Blue);
    expect(run()(asleep).flees).toBe(true);
    world.setActive(asleep.node, false);
    const resultOf = run();
    expect(between(resultOf(red).push, [0, -1, 0]) + between(resultOf(blue).push, [WEIGHT, -1, 0])).toBe(0);
    expect(resultOf(asleep)).toEqual({ push: [0, 0, 0], flees: false });
  });

  const target = { of: physics, radius: 1, weight: 1 };
  const obstacles = { of: physics, lookAhead: 1, clearance: 0, weight: 1 };
  test.each([
    [target, undefined, 'flock targets: expected a list'],
    [[{ ...target, of: arena.thing }], undefined, 'flock targets[0].of: expected the result of colliders()'],
    [[{ ...target, radius: 0 }], undefined, 'targets[0].radius: expected a number above 0, got 0'],
    [
      [{ ...target, weight: -1 }],
      undefined,
      'targets[0].weight: expected a finite number of at least 0, got -1',
    ],
    [[{ ...target, flee: 1 }], undefined, 'targets[0].flee: expected true or false, got 1'],
    [[{ ...target, species: Team }], undefined, "targets[0].species: expected a group's mask"],
    [
      [target],
      { ...obstacles, lookAhead: Number.NaN },
      'obstacles.lookAhead: expected a number above 0, got NaN',
    ],
    [[target], { ...obstacles, radius: 1 }, 'flock obstacles: no such option as "radius"'],
  ])('wrong options are refused: %#', (targets, given, message) => {
    expect(() => checkGuidance('flock', targets, given)).toThrow(message);
  });

  test('a mask of another group, and colliders of another dimension, are refused as the room is planned', () => {
    expect(() => guidanceOf(arena, [{ radius: 1, mask: Team.everything }])).toThrow(
      'a mask of the physics group',
    );
    expect(() => guidanceOf(arena, [{ radius: 1, of: arenas[2].physics }])).toThrow(
      'colliders in 3D, as the boids are',
    );
  });
});
