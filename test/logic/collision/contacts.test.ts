import fc from 'fast-check';
import { box, contacts, sphere } from 'shoal';
import { describe, expect, test } from 'vitest';
import { limits } from '../../../protocol/limits.ts';
import { meshes } from './arena.ts';
import { arrayOf, boxPart, fromSurface, gapOf, plus } from './reference.ts';
import { arbitrariesOf, openArena } from './scenes.ts';

const DT = 1 / 30;
const CLOSE = 2e-3;
const at = (x, y = 0, z = 0) => ({ x, y, z });

async function open(axes, settings = {}) {
  const arena = await openArena(axes, 'systems: [contacts(physics)]', '', settings);
  const { enter, exit, touching } = contacts(arena.physics);
  const step = (simulation = arena.simulation) => {
    simulation.step();
    const pairs = [...simulation.world.resource(touching).pairs];
    return { entered: simulation.events(enter), exited: simulation.events(exit), pairs };
  };
  return { ...arena, step };
}

const arenas = { 2: await open(2), 3: await open(3) };
const keyOf = ({ a, b }) => `${a} ${b}`;

describe.each([3, 2])('in %iD', (axes) => {
  const { fill, step, world, position } = arenas[axes];
  const { bodies, vector } = arbitrariesOf(axes, axes === 2 ? 6 : 4);
  const isMesh = ({ model }) => model in meshes;
  const isPoint = (body) => !isMesh(body) && body.parts[0].reach === 0;

  test('the pairs are those that the reference finds over the tick, in creation order', () => {
    let touches = 0;
    const property = fc.property(bodies(12), (descriptions) => {
      const all = fill(descriptions).filter(({ parts }) => parts.length > 0);
      const { entered, pairs } = step();
      const points = new Map(entered.map((event) => [keyOf(event), arrayOf(event.point)]));
      const expected = all.flatMap((a, index) =>
        all.slice(index + 1).flatMap((b) => {
          const key = keyOf({ a: a.node, b: b.node });
          const isIgnored = ['0,200', '200,0', '33,33'].includes(`${a.layer},${b.layer}`);
          if (isIgnored || [a, b].every(isMesh) || [a, b].every(isPoint)) return [];
          const [mover, other] = isMesh(a) ? [b, a] : [a, b];
          const back = plus([0, 0, 0], plus(arrayOf(other.velocity), arrayOf(mover.velocity), -1), DT);
          const gap = gapOf(mover.parts[0], other.parts, back);
          if (Math.abs(gap) > CLOSE) return gap < 0 ? key : [];
          // Cores that cross have a gap of 0 however deep they are.
          const { half = {}, radius = 0 } = mover.collider ?? {};
          const extents = arrayOf(half).map((extent) => extent - 0.05);
          const inner = boxPart(
            mover.parts[0].center,
            { half: at(...extents), radius },
            mover.rotation,
            axes,
          );
          const isDeep =
            extents.slice(0, axes).every((extent) => extent > 0) && gapOf(inner, other.parts, back) < CLOSE;
          return isDeep || points.has(key) ? key : [];
        }),
      );
      expect(pairs.map(keyOf)).toEqual(expected);
      expect([...points.keys()]).toEqual(expected);
      touches += expected.length;

      for (const { a, b, point } of entered) {
        for (const { parts, velocity } of all.filter(({ node }) => node === a || node === b)) {
          const gapAt = (share) => fromSurface(plus(arrayOf(point), arrayOf(velocity), share * DT), parts);
          expect(Math.min(...Array.from({ length: 101 }, (_, share) => gapAt(share / 100)))).toBeLessThan(
            0.03,
          );
        }
      }
    });
    fc.assert(property, { seed: 31, numRuns: 150 });
    expect(touches).toBeGreaterThan(100);
  });

  test('enters and exits are the changes in the pairs, as nodes move, sleep and go', () => {
    let exits = 0;
    const changes = fc.array(fc.array(fc.tuple(fc.nat(29), fc.nat(5), vector(4))), { minLength: 5 });
    const property = fc.property(bodies(30), changes, (descriptions, ticks) => {
      const all = fill(descriptions);
      let before = [];
      for (const tick of ticks) {
        for (const [index, action, place] of tick) {
          const node = all[index]?.node ?? null;
          if (action === 0) world.despawn(node);
          else if (action === 1) world.setActive(node, !world.isActive(node));
          else world.set(node, position, place);
        }
        const { entered, exited, pairs } = step();
        const now = pairs.map(keyOf);
        expect(entered.map(keyOf)).toEqual(now.filter((key) => !before.includes(key)));
        expect(exited.map(keyOf)).toEqual(before.filter((key) => !now.includes(key)));
        exits += exited.length;
        before = now;
      }
    });
    fc.assert(property, { seed: 32, numRuns: 30 });
    expect(exits).toBeGreaterThan(100);
  });
});

describe('contacts', () => {
  const { fill, step, world, simulation, position, velocity } = arenas[3];
  const ball = (x) => ({ position: at(x), collider: sphere(1) });

  test.each([{ collider: box(9, 0, 9) }, { model: 'floor' }])(
    'a fast point does not pass through %o',
    (floor) => {
      const [wall, bullet] = fill([
        floor,
        { position: at(2, -400), velocity: at(30, -24_000), collider: sphere(0) },
      ]);
      const [{ a, b, point }] = step().entered;
      expect([a, b]).toEqual([wall.node, bullet.node]);
      expect([point.x, point.y]).toEqual([expect.closeTo(1.5), expect.closeTo(0)]);
      world.set(bullet.node, velocity, at(0));
      expect(step().exited).toEqual([{ a, b }]);
    },
  );

  test('paths that cross at different times make no contact', () => {
    const crossing = (y) => [
      { ...ball(50), velocity: at(3000) },
      { ...ball(0), position: at(0, y), velocity: at(0, 3000) },
    ];
    fill(crossing(50));
    expect(step().entered).toHaveLength(1);
    fill(crossing(80));
    expect(step().entered).toEqual([]);
  });

  test('a fork and a save go on from the same pairs, though a save renumbers handles', () => {
    const [, , third, , fifth] = fill([
      { ...ball(0), isDoomed: true },
      ball(0),
      ball(1),
      ball(10),
      ball(11),
      ball(20),
      ball(21),
    ]);
    expect(step().pairs).toHaveLength(3);
    world.despawn(third.node);
    world.set(fifth.node, position, at(30));
    const [fork, loaded] = [simulation.fork(), simulation.fork()];
    loaded.load(simulation.save());
    expect(loaded.world.nodes(arenas[3].thing)).not.toEqual(world.nodes(arenas[3].thing));
    const places = (each) => {
      const { entered, exited, pairs } = step(each);
      return [entered, exited, pairs].map((list) =>
        list.map(({ a, b }) => [a, b].map((node) => each.world.get(node, position)?.x)),
      );
    };
    const expected = [
      [],
      [
        [undefined, 11],
        [30, 21],
      ],
      [[0, 1]],
    ];
    expect([simulation, fork, loaded].map(places)).toEqual([expected, expected, expected]);
  });

  test('too many pairs stop the room with the limit, and ignored ones do not count', () => {
    fill(new Array(400).fill(ball(0)));
    expect(step).toThrow(`more than ${limits.contacts} pairs touch at once`);
    fill(new Array(400).fill({ ...ball(0), layer: 33 }));
    expect(step().pairs).toEqual([]);
  });
});
