import fc from 'fast-check';
import { box, capsule, sphere } from 'shoal';
import { describe, expect, test } from 'vitest';
import { layers, Physics } from './arena.ts';
import { arrayOf, between, boxPart, gapOf, norm, plus } from './reference.ts';
import { arbitrariesOf, openArena } from './scenes.ts';

const SKIN = 0.01;
const arenas = { 2: await openArena(2), 3: await openArena(3) };
const at = (x, y = 0, z = 0) => ({ x, y, z });
const aboutY = (angle) => ({ x: 0, y: Math.sin(angle / 2), z: 0, w: Math.cos(angle / 2) });

/** Makes the same move again and again, through a column of 32-bit floats as a game does. */
function walk({ world, query, position }, node, motion, ticks, options = undefined) {
  return Array.from({ length: ticks }, () => {
    const slide = query().moveAndSlide(node, motion, options);
    world.set(node, position, slide.position);
    return slide;
  });
}

const expectNear = (position, expected, within = 1e-4) =>
  expect(between(arrayOf(position), arrayOf(expected))).toBeLessThan(within);

describe.each([3, 2])('in %iD', (axes) => {
  const { fill, query } = arenas[axes];
  const { vector, shape, rotation, bodies } = arbitrariesOf(axes, 7);

  test('a free character goes all the way if nothing is in it, and never ends in anything', () => {
    const counts = { free: 0, blocked: 0 };
    const property = fc.property(
      bodies(14),
      vector(8),
      vector(4),
      shape,
      rotation,
      (others, position, aim, collider, turned) => {
        const motion = Object.fromEntries(Object.keys(aim).map((axis) => [axis, aim[axis] - position[axis]]));
        const [hero, ...rest] = fill([{ position, collider, rotation: turned, layer: 1 }, ...others]);
        const parts = rest.flatMap((body) => body.parts);
        if (gapOf(hero.parts[0], parts) < 1.1 * SKIN) return;
        const slide = query().moveAndSlide(hero.node, motion);
        const gone = plus(arrayOf(slide.position), arrayOf(position), -1);
        expect(gapOf(boxPart(arrayOf(slide.position), collider, turned, axes), parts)).toBeGreaterThan(
          0.49 * SKIN,
        );
        expect(norm(gone)).toBeLessThan(norm(arrayOf(motion)) + SKIN);
        const leastGap = gapOf(hero.parts[0], parts, arrayOf(motion));
        if (leastGap > 1.1 * SKIN) {
          expectNear(slide.position, aim, 1e-9);
          expect(slide.touched).toEqual([]);
          counts.free++;
        } else if (leastGap < 0.4 * SKIN) {
          // The first thing that it met is half a skin from where the straight path had got to.
          const [{ node, distance }] = slide.touched;
          const straight = plus([0, 0, 0], arrayOf(motion), distance / norm(arrayOf(motion)));
          const there = boxPart(plus(arrayOf(position), straight), collider, turned, axes);
          expect(gapOf(there, rest.find((body) => body.node === node).parts)).toBeCloseTo(SKIN / 2, 5);
          expect(gapOf(hero.parts[0], parts, straight)).toBeGreaterThan(0.4 * SKIN);
          counts.blocked++;
        }
      },
    );
    fc.assert(property, { seed: 21, numRuns: 150 });
    expect(Math.min(counts.free, counts.blocked)).toBeGreaterThan(20);
  });

  test('no speed or shape gets out of a room with walls of no thickness', () => {
    const walls = [0, 1, 2].slice(0, axes).flatMap((axis) =>
      [-9, 9].map((side) => {
        const along = (own, others) =>
          Object.fromEntries(
            ['x', 'y', 'z'].slice(0, axes).map((name, index) => [name, index === axis ? own : others]),
          );
        return { position: along(side, 0), collider: { half: along(0, 9) } };
      }),
    );
    const property = fc.property(
      shape,
      rotation,
      fc.array(vector(3000), { minLength: 5 }),
      (collider, turned, motions) => {
        const [hero] = fill([{ collider, rotation: turned }, ...walls]);
        for (const motion of motions) {
          const [{ position }] = walk(arenas[axes], hero.node, motion, 1);
          expect(Math.max(...arrayOf(position).map(Math.abs))).toBeLessThan(9 - collider.radius);
        }
      },
    );
    fc.assert(property, { seed: 22, numRuns: 100 });
  });
});

describe.each([
  ['sphere', sphere(0.5), 0.5],
  ['capsule', capsule(0.5, 0.5), 1],
  ['box', box(0.5, 1, 0.5), 1],
])('a %s', (_, collider, height) => {
  const arena = arenas[3];
  const { fill } = arena;
  const ground = { position: at(0, -1), collider: box(50, 1, 50) };
  const hero = (x = 0, lift = SKIN, z = 0) => ({ position: at(x, height + lift, z), collider });
  const tiles = Array.from({ length: 400 }, (_, tile) => ({
    position: at((tile % 20) - 2, -0.5, Math.floor(tile / 20) - 2),
    collider: box(0.5, 0.5, 0.5),
  }));

  test.each([
    ['a box', [ground]],
    ['tiles', tiles],
    ['a mesh', [{ model: 'floor' }]],
  ])('walks over %s at full speed and one height, under any gravity', (_, floor) => {
    for (const fall of [0, -0.002, -0.3]) {
      const [{ node }] = fill([hero(), ...floor]);
      for (const [tick, slide] of walk(arena, node, at(0.25, fall, 0.11), 40).entries()) {
        expectNear(slide.position, at(0.25 * (tick + 1), height + SKIN, 0.11 * (tick + 1)));
        expect(slide.isOnGround).toBe(true);
      }
    }
  });

  test('slides along a wall, and reports the floor and the wall in the order met', () => {
    const [{ node }, floor, wall] = fill([hero(), ground, { position: at(3), collider: box(1, 9, 50) }]);
    const [slide] = walk(arena, node, at(4, -1, 3), 1);
    expectNear(slide.position, at(1.5 - SKIN, height + SKIN, 3));
    expect(slide.touched).toMatchObject([
      { node: floor.node, normal: at(0, 1) },
      { node: wall.node, normal: at(-1) },
    ]);
    expect(slide.ground.node).toBe(floor.node);
  });

  test.each([0.1, 0.4, Math.PI / 4, 1.3])('comes to rest in a corner of half-angle %f', (angle) => {
    const walls = [angle, -angle].map((turn) => ({
      position: at(12),
      rotation: aboutY(turn),
      collider: box(30, 9, 0),
    }));
    const [{ node }] = fill([hero(0, SKIN, 0.2), ground, ...walls]);
    const slides = walk(arena, node, at(0.4, -0.2, 0.01), 70);
    const depth =
      collider.radius > 0
        ? (0.5 + SKIN) / Math.sin(angle)
        : 0.5 + (0.5 * Math.cos(angle) + SKIN) / Math.sin(angle);
    for (const { position } of slides.slice(-10)) expectNear(position, at(12 - depth, height + SKIN));
  });

  test('comes to rest between two round pillars', () => {
    const pillars = [-1.2, 1.2].map((z) => ({ position: at(4, 0, z), collider: capsule(1, 9) }));
    const [{ node }] = fill([hero(0, SKIN, 0.3), ground, ...pillars]);
    const slides = walk(arena, node, at(0.5, -0.2), 40);
    for (const { position } of slides.slice(-10)) expectNear(position, slides.at(-1).position, 1e-5);
    expect(slides.at(-1).position.x).toBeGreaterThan(2);
  });

  test('goes along a passage that is no wider than itself', () => {
    const walls = [-1.5, 1.5].map((z) => ({ position: at(0, 0, z), collider: box(50, 9, 1) }));
    const [{ node }] = fill([hero(), ground, ...walls]);
    expectNear(walk(arena, node, at(1, -0.2, 0.3), 10)[9].position, at(10, height + SKIN), 2 * SKIN);
  });

  test.each([[[ground]], [tiles], [[{ model: 'floor' }]]])(
    'is pushed out of a floor that it starts in: %#',
    (floor) => {
      const [{ node }] = fill([hero(0.3, -0.1, 0.1), ...floor]);
      expectNear(walk(arena, node, at(1), 1)[0].position, at(1.3, height + SKIN, 0.1));
    },
  );

  test('is on the ground only on a slope that is gentle enough, and not once it has jumped', () => {
    const isOnGround = (angle, options = undefined, motion = at(0, -6)) => {
      const rotation = { x: 0, y: 0, z: Math.sin(angle / 2), w: Math.cos(angle / 2) };
      const [{ node }] = fill([hero(0, 3), { collider: box(50, 0, 50), rotation }]);
      return walk(arena, node, motion, 1, options)[0].isOnGround;
    };
    expect([0, Math.PI / 4, 0.9].map((angle) => isOnGround(angle))).toEqual([true, true, false]);
    expect([
      isOnGround(0.9, { slope: 1 }),
      isOnGround(1.3, { slope: 1.4 }),
      isOnGround(0, { slope: 0 }),
    ]).toEqual([true, true, true]);
    expect([isOnGround(0, { up: at(0, -2) }), isOnGround(0, {}, at(0, -2.9))]).toEqual([false, false]);
  });
});

describe('moveAndSlide', () => {
  const { fill, query, world } = arenas[3];
  const wall = (x, layer) => ({ position: at(x), collider: box(0, 9, 9), layer });

  test('collides as the matrix says, unless it is given a mask', () => {
    const [{ node }, , second] = fill([
      { collider: sphere(1), layer: 200 },
      wall(3, 0),
      wall(6, 129),
      wall(9, 200),
    ]);
    const stop = (options) => query().moveAndSlide(node, at(20), options).position.x + 1 + SKIN;
    expect(stop(undefined)).toBeCloseTo(6);
    expect(stop({ mask: Physics.everything })).toBeCloseTo(3);
    expect(stop({ mask: Physics.mask(layers[200]) })).toBeCloseTo(9);
    expect(stop({ ignore: second.node })).toBeCloseTo(9);
    expect(stop({ from: at(7.5) })).toBeCloseTo(9);
    expect(stop({ skin: 0.5 })).toBeCloseTo(5.5 + SKIN);
  });

  test('refuses what it cannot move, and bad options', () => {
    const [hero, mesh, asleep, gone] = fill([
      { isDot: true },
      { model: 'hills' },
      { isDot: true, isActive: false },
      { isDot: true },
    ]);
    const physics = query();
    world.despawn(gone.node);
    const move =
      (node, options = undefined, motion = at(1)) =>
      () =>
        physics.moveAndSlide(node, motion, options);
    for (const node of [asleep.node, gone.node, null, world.spawn(arenas[3].dot)])
      expect(move(node)).toThrow(
        'moveAndSlide() node: expected one that takes part in colliders "colliders"',
      );
    expect(move(mesh.node)).toThrow('expected one that is not a mesh');
    expect(move(hero.node, {}, at(Infinity))).toThrow('motion.x: expected a finite number, got Infinity');
    expect(move(hero.node, { up: at(0) })).toThrow('up: expected a length above 0, got 0');
    expect(move(hero.node, { slope: 45 })).toThrow('slope: expected a number from 0 to 1.57');
    expect(move(hero.node, { skin: 0 })).toThrow('skin: expected a number above 0, got 0');
  });
});
