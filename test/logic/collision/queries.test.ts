import fc from 'fast-check';
import { box, capsule, sphere } from 'shoal';
import { describe, expect, test } from 'vitest';
import { Generator } from '../../../src/data/random.ts';
import { Team } from './arena.ts';
import { arrayOf, between, boxPart, dot, firstTouch, fromSurface, gapOf, norm, plus } from './reference.ts';
import { applyFilter, arbitrariesOf, openArena } from './scenes.ts';

const CLOSE = 1e-5;
const arenas = { 2: await openArena(2), 3: await openArena(3) };

describe.each([3, 2])('in %iD', (axes) => {
  const { fill, query } = arenas[axes];
  const { vector, size, rotation, shape, filter, bodies } = arbitrariesOf(axes, 6);

  /** Checks some queries on each of many scenes. Each check says whether it found anything, and many must. */
  function holds(numRuns, arguments_, check) {
    const found = [];
    const asked = fc.array(fc.tuple(filter, ...arguments_), { minLength: 6, maxLength: 6 });
    const property = fc.property(bodies(40), asked, (descriptions, questions) => {
      const all = fill(descriptions);
      const physics = query();
      for (const [chosen, ...rest] of questions)
        found.push(check(physics, applyFilter(chosen, all), ...rest));
    });
    fc.assert(property, { seed: 11, numRuns });
    expect(found.filter(Boolean).length).toBeGreaterThan(found.length / 5);
  }

  /** The point is on the node, and the normal leads straight away from it. */
  function expectOnSurface({ node, point, normal }, left) {
    const { parts } = left.find((body) => body.node === node);
    expect(Object.keys(point).length + Object.keys(normal).length).toBe(2 * axes);
    expect(norm(arrayOf(normal))).toBeCloseTo(1, 9);
    const off = plus(arrayOf(point), arrayOf(normal), 0.5);
    const isOn = (part) =>
      Math.abs(fromSurface(arrayOf(point), [part])) < CLOSE && fromSurface(off, [part]) > 0.5 - CLOSE;
    expect(parts.some(isOn)).toBe(true);
  }

  test('overlap finds what the reference does, in creation order', () => {
    holds(120, [vector(6), shape, rotation], (physics, { options, left }, center, form, turned) => {
      const part = boxPart(arrayOf(center), form, turned, axes);
      const found = physics.overlap(center, form, { ...options, rotation: turned });
      // Cores that cross have a gap of 0 however deep they are, so a smaller core tells those from ones that graze.
      const half = Object.fromEntries(
        Object.entries(form.half).map(([axis, extent]) => [axis, 0.99 * extent]),
      );
      const smaller = boxPart(arrayOf(center), { half }, turned, axes);
      const expected = left.filter(({ node, parts }) => {
        const gap = gapOf(part, parts);
        if (Math.abs(gap) > CLOSE) return gap < 0;
        const isSolid = Object.values(half)
          .slice(0, axes)
          .every((extent) => extent > 0.01);
        return (isSolid && gapOf(smaller, parts) < 1e-7) || found.includes(node);
      });
      expect(found).toEqual(expected.map(({ node }) => node));
      return found.length > 0;
    });
  });

  test('nearest finds the least distance that the reference does', () => {
    holds(
      150,
      [vector(9), fc.constantFrom(undefined, 0.7, 3.1)],
      (physics, { options, left }, point, within) => {
        const distances = left.map(({ parts }) => Math.max(fromSurface(arrayOf(point), parts), 0));
        const least = Math.min(...distances);
        const hit = physics.nearest(point, { ...options, within });
        expect(hit !== null).toBe(least < (within ?? Infinity));
        if (!hit) return false;
        expect(hit.distance).toBeCloseTo(least, 5);
        expect(distances[left.findIndex(({ node }) => node === hit.node)]).toBeCloseTo(least, 5);
        expect(
          between(plus(arrayOf(hit.point), arrayOf(hit.normal), hit.distance), arrayOf(point)),
        ).toBeLessThan(CLOSE);
        if (least > CLOSE) expectOnSurface(hit, left);
        return true;
      },
    );
  });

  test.each(['raycast', 'sweep'])('%s stops where the reference does', (method) => {
    const radii = method === 'sweep' ? size : fc.constant(0);
    const limits = fc.constantFrom(undefined, undefined, 5.3);
    holds(
      150,
      [vector(9), vector(4), radii, limits],
      (physics, { options, left }, origin, aim, radius, within) => {
        const direction = Object.fromEntries(
          Object.keys(aim).map((axis) => [axis, aim[axis] - origin[axis]]),
        );
        const unit = plus([0, 0, 0], arrayOf(direction), 1 / (norm(arrayOf(direction)) || 1));
        const hit = physics[method](origin, direction, ...(method === 'sweep' ? [radius] : []), {
          ...options,
          within,
        });
        const touch = (parts, margin) =>
          firstTouch(arrayOf(origin), unit, radius + margin, within ?? 60, parts);
        // No later than any sure touch. A ray cannot be made thinner, so it is sure of what it all but meets.
        const margin = radius > CLOSE ? -CLOSE : 1e-10;
        const sure = left.map(({ parts, collider, model }) =>
          touch(
            parts,
            margin < 0 || (model && model !== 'none' && axes === 3)
              ? margin
              : collider?.radius > CLOSE
                ? -CLOSE
                : 0,
          ),
        );
        expect(hit?.distance ?? Infinity).toBeLessThanOrEqual(Math.min(...sure) + CLOSE);
        if (!hit) return false;
        const center = plus(arrayOf(origin), unit, hit.distance);
        expect(hit.distance).toBeLessThanOrEqual(within ?? 60);
        expect(fromSurface(center, left.find(({ node }) => node === hit.node).parts)).toBeLessThan(
          radius + CLOSE,
        );
        if (hit.distance < CLOSE) return true;
        expectOnSurface(hit, left);
        expect(between(plus(arrayOf(hit.point), arrayOf(hit.normal), radius), center)).toBeLessThan(CLOSE);
        expect(dot(arrayOf(hit.normal), unit)).toBeLessThan(1e-3);
        return true;
      },
    );
  });

  test('a batch gives what its rows give singly', () => {
    const rows = fc.array(fc.tuple(vector(6), vector(1)), { minLength: 5, maxLength: 5 });
    holds(12, [rows, shape, fc.nat(2)], (physics, { options, left }, probes, form, style) => {
      const [origins, directions] = [0, 1].map((side) =>
        Object.fromEntries(
          Object.keys(probes[0][0]).map((axis) => [
            axis,
            Float32Array.from(probes, (probe) => probe[side][axis]),
          ]),
        ),
      );
      const column = Float64Array.from(
        probes,
        (_, row) => (style === 0 ? options.ignore : left[row]?.node) ?? 0,
      );
      const batch = { mask: options.mask, ignore: [options.ignore, column, (row) => column[row]][style] };
      const range = { start: 1, end: 5 };
      const singly = (ask) =>
        probes.map((probe, row) => ask(...probe, { mask: options.mask, ignore: column[row] })).slice(1);
      const at = (columns, row) =>
        Object.fromEntries(Object.entries(columns).map(([axis, values]) => [axis, values[row]]));
      const listed = ({ node, distance, point, normal }) =>
        Array.from(node, (each, row) =>
          each
            ? { node: each, distance: distance[row], point: at(point, row), normal: at(normal, row) }
            : null,
        );

      expect(listed(physics.nearestEach(range, origins, batch))).toEqual(
        singly((origin, _, own) => physics.nearest(origin, own)),
      );
      expect(listed(physics.raycastEach(range, origins, directions, batch))).toEqual(
        singly((...all) => physics.raycast(...all)),
      );
      expect(listed(physics.sweepEach(range, origins, directions, 0.5, batch))).toEqual(
        singly((origin, direction, own) => physics.sweep(origin, direction, 0.5, own)),
      );
      const { starts, nodes } = physics.overlapEach(range, origins, form, batch);
      expect([0, 1, 2, 3].map((row) => [...nodes.slice(starts[row], starts[row + 1])])).toEqual(
        singly((origin, _, own) => physics.overlap(origin, form, own)),
      );
      return nodes.length > 0;
    });
  });

  test('a deep tree of clusters, coincident points and far outliers loses nothing', () => {
    const { world, dot: kind } = arenas[axes];
    const random = new Generator();
    random.key(axes, 0, 0, 0);
    const place = () => {
      const scale = random.pick([0, 1e-20, 1e-3, 1, 1, 1, 30, 1e9, 1e37]);
      return Object.fromEntries(
        ['x', 'y', 'z'].slice(0, axes).map((axis) => [axis, Math.fround(scale * random.range(-1, 1))]),
      );
    };
    fill([]);
    const spawned = Array.from({ length: 20_000 }, place).map((position) => ({
      at: arrayOf(position),
      node: world.spawn(kind, { position }),
    }));
    const points = spawned.filter(({ node }, index) => index % 9 > 0 || !world.despawn(node));
    const physics = query();
    for (const center of Array.from({ length: 60 }, place)) {
      const distances = points.map(({ at }) => between(at, arrayOf(center)));
      const radius = random.pick([0, 1e-4, 0.1, 5, 1e37]);
      const inside = points.filter((_, index) => distances[index] <= radius).map(({ node }) => node);
      expect(physics.overlap(center, sphere(radius)).join()).toBe(inside.join());
      expect(physics.nearest(center).node).toBe(points[distances.indexOf(Math.min(...distances))].node);
    }
  });
});

describe('exactly', () => {
  const { fill, query, world, simulation, position, dot: dots } = arenas[3];
  const at = (x, y = 0, z = 0) => ({ x, y, z });

  test('shapes that just touch overlap', () => {
    const nodes = fill([box(1, 1, 1), sphere(1), capsule(1, 3)].map((collider) => ({ collider }))).map(
      ({ node }) => node,
    );
    for (const form of [box(1, 1, 1), sphere(1), capsule(1, 1)]) {
      expect(query().overlap(at(2), form)).toEqual(nodes);
      expect(query().overlap(at(2.000001), form)).toEqual([]);
    }
  });

  test('a sphere as large as the distance to the nearest point overlaps it', () => {
    fill([{ isDot: true, position: at(0) }]);
    for (let step = 1; step < 200; step++) {
      const { distance, node } = query().nearest(at(1, 1, step / 7));
      expect(query().overlap(at(1, 1, step / 7), sphere(distance))).toEqual([node]);
      expect(query().overlap(at(1, 1, step / 7), sphere(distance * (1 - Number.EPSILON)))).toEqual([]);
    }
  });

  test('a large batch gives each row its own nodes, however many those are', () => {
    const line = Array.from({ length: 3000 }, (_, index) => ({ isDot: true, position: at(index) }));
    const all = fill(line).map(({ node }) => node);
    const x = Float32Array.from({ length: 100 }, (_, row) => ((row * 37) % 100) * 60 - 1500);
    const zeros = new Float32Array(100);
    const { starts, nodes } = query().overlapEach(
      { start: 0, end: 100 },
      { x, y: zeros, z: zeros },
      sphere(1000),
    );
    for (const [row, center] of x.entries()) {
      const expected = all.filter((_, index) => Math.abs(index - center) <= 1000);
      expect(nodes.slice(starts[row], starts[row + 1]).join()).toBe(expected.join());
    }
  });

  test('of equal hits the first created wins, whatever its kind and row', () => {
    const same = { position: at(5), collider: box(1, 1, 1) };
    const [first] = fill([
      { ...same, isDoomed: true },
      ...new Array(300).fill(same),
      { isDot: true, position: at(4) },
    ]);
    const hit = { node: first.node, distance: 4, point: at(4), normal: at(-1) };
    expect(query().nearest(at(0))).toEqual(hit);
    expect(query().raycast(at(0), at(7))).toEqual(hit);
    expect(query().sweep(at(0), at(7), 1)).toEqual({ ...hit, distance: 3 });
    expect(query().raycast(at(5), at(1))).toMatchObject({ node: first.node, distance: 0 });
  });

  test('rays slip through no edge or corner of a mesh, from either side', () => {
    fill([{ model: 'floor' }]);
    const physics = query();
    for (let step = 0; step < 400; step++) {
      const aim = at((step % 20) / 2, 0, Math.floor(step / 20) / 2);
      const height = step % 2 ? 700 : -0.3;
      const hit = physics.raycast(at(0.3, height, -7), at(aim.x - 0.3, -height, aim.z + 7));
      expect(between(arrayOf(hit.point), arrayOf(aim))).toBeLessThan(1e-6);
    }
  });

  test('creation order holds after billions of spawns', () => {
    fill([]);
    const nodes = Array.from({ length: 100 }, () => world.spawn(dots));
    const { numbers } = simulation.state.table(dots);
    for (let slot = 0; slot < 100; slot++) numbers[slot] = (100 - slot) * (2 ** 44 + 12_345_677);
    expect(query().overlap(at(0), sphere(1))).toEqual(nodes.toReversed());
  });

  test('a query sees the world as it was when it was asked for', () => {
    const [{ node }] = fill([{ isDot: true, position: at(1) }]);
    const before = query();
    world.set(node, position, at(9));
    expect(before.nearest(at(0)).distance).toBe(1);
    expect(query().nearest(at(0)).distance).toBe(9);
  });

  const columns = { x: [0, 0], y: [0, Number.NaN], z: [0, 0] };
  test.each([
    [(q) => q.nearest(at(Number.NaN)), 'nearest() point.x: expected a finite number, got NaN'],
    [(q) => q.nearest({ x: 0, y: 0 }), 'nearest() point.z: expected a finite number, got undefined'],
    [(q) => q.raycast(at(0)), 'raycast() direction: expected an object with {x, y, z}, got undefined'],
    [
      (q) => q.raycast(at(0), at(1), { within: -1 }),
      'raycast() within: expected a number of at least 0, got -1',
    ],
    [(q) => q.raycast(at(0), at(1), { distance: 1 }), 'raycast(): no such option as "distance"'],
    [(q) => q.sweep(at(0), at(1), -1), 'sweep() radius: expected a finite number of at least 0, got -1'],
    [(q) => q.overlap(at(0), 3), 'overlap() shape: expected a shape, such as sphere(1), got 3'],
    [(q) => q.overlap(at(0), { radius: Number.NaN }), 'overlap() shape.radius: expected a finite number'],
    [
      (q) => q.overlap(at(0), sphere(1), { rotation: 1 }),
      'overlap() rotation: expected an object with {x, y, z, w}',
    ],
    [
      (q) => q.nearest(at(0), { mask: Team.everything }),
      'nearest() mask: expected a mask of the physics group',
    ],
    [(q) => q.nearest(at(0), { mask: Team.values.Red }), "nearest() mask: expected a group's mask"],
    [(q) => q.nearest(at(0), { ignore: 'me' }), 'nearest() ignore: expected a node handle or null, got "me"'],
    [
      (q) => q.nearestEach({ start: 0, end: 2 }, columns),
      'nearestEach() points.y[1]: expected a finite number, got NaN',
    ],
    [
      (q) => q.nearestEach({ start: 0, end: 3 }, columns),
      'points.x[2]: expected a finite number, got undefined',
    ],
    [(q) => q.nearestEach({ start: 0, end: 1 }, at(0)), 'nearestEach() points.x: expected a column, got 0'],
    [
      (q) => q.nearestEach({ start: 2, end: 1 }, columns),
      'nearestEach() rows.end: expected an integer from 2',
    ],
    [
      (q) => q.nearestEach({ start: 0, end: 1 }, columns, { ignore: [] }),
      'ignore[0]: expected a node handle or 0',
    ],
  ])('a bad argument is named: %#', (ask, message) => {
    expect(() => ask(query())).toThrow(message);
  });
});
