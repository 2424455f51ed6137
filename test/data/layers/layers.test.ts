import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { restoreSnapshot, takeSnapshot } from '../../../src/data/snapshot.ts';
import { allOf, anyOf, component, kind, layerGroup, noneOf, t, tag } from '../../../src/index.ts';
import { guid } from '../../support/folders.ts';
import { fillers, group, layoutOf, range, tags } from '../../support/layouts.ts';
import { everyWidth, nodesOf, simulate, worldOf } from '../../support/worlds.ts';

const Team = layerGroup(guid(1), { name: 'Team', values: { None: guid(2), Red: guid(3), Blue: guid(4) } });
const { None, Red, Blue } = Team.values;
const [Boss, Hurt] = [tag(guid(0x10)), tag(guid(0x11))];
const hits = component('hits', t.mask(Team));
const unit = kind('unit', { hits }, { max: 200_000 });

const setUp = (manifest, kernels) =>
  worldOf({ kinds: [unit], heapBytes: 1 << 25 }, layoutOf(manifest).tables, kernels);
const usual = { groups: [group(1, [2, 3, 4])], tags: tags(0x10, 0x11) };
const heapOf = (state) => state.regions.slice(1, 3).map((region) => region.array.slice(0, region.used()));

describe.each([
  ['an inline group', [group(1, [2, 3, 4]), ...fillers(20)]],
  ['the last inline group', [...fillers(15), group(1, [2, 3, 4])]],
  ['a sparse group', [...fillers(16), group(1, [2, 3, 4])]],
  ['a dense later group', [...fillers(20), group(1, [2, 3, 4], { dense: true })]],
])('in %s', (_, groups) => {
  test('a node has exactly one value, the default until it chooses', () => {
    const { world } = setUp({ groups });
    const node = world.spawn(unit);
    expect(world.layerOf(node, Team)).toBe(None.id);
    world.setLayer(node, Team, Red);
    world.setLayer(node, Team.id.toUpperCase(), Blue.id);
    expect(
      [Red, Blue, Team.mask(Red), Team.mask(Red, Blue), Team.everything].map((each) =>
        world.isIn(node, each),
      ),
    ).toEqual([false, true, false, true, true]);
    expect([
      world.layers(node).index(Team),
      world.nodes(unit, Blue),
      world.count(unit, Team.mask(None, Red)),
    ]).toEqual([2, [node], 0]);
  });

  test('choosing the default differs from following it, through clones and snapshots, until it is reset', () => {
    const { world, state } = setUp({ groups });
    const [follower, chooser] = [world.spawn(unit), world.spawn(unit, {}, { layers: [None] })];
    const nodes = [follower, chooser, world.clone(follower), world.clone(chooser)];
    const other = setUp({ groups });
    restoreSnapshot(other.state, { layout: '', schema: '' }, takeSnapshot(state, { layout: '', schema: '' }));
    expect(nodes.map((node) => other.world.layers(node).index(Team))).toEqual([0, 0, 0, 0]);
    expect(nodes.map((node) => other.world.layers(node).isChosen(Team))).toEqual([false, true, false, true]);
    world.resetLayer(chooser, Team);
    expect(nodes.map((node) => world.layers(node).isChosen(Team))).toEqual([false, false, false, true]);
  });

  test('setting an unchanged value allocates nothing, and a copy shares no edits with its source', () => {
    const { world, state } = setUp({ groups, tags: tags(0x10, 0x11) });
    const node = world.spawn(unit, {}, { layers: [Red], tags: [Boss] });
    const before = heapOf(state);
    world.setLayer(node, Team, Red);
    world.addTag(node, Boss);
    expect(heapOf(state)).toEqual(before);
    const copy = world.clone(node);
    world.setLayer(copy, Team, Blue);
    world.addTag(copy, Hurt);
    world.removeTag(node, Boss);
    expect([node, copy].map((each) => [world.layerOf(each, Team), world.tags(each)])).toEqual([
      [Red.id, []],
      [Blue.id, [Boss.id, Hurt.id]],
    ]);
  });
});

describe('what membership costs', () => {
  const bytesANode = (groups, choose) => {
    const { world, state } = setUp({ groups });
    const used = () =>
      state.regions.reduce((sum, region) => sum + region.used() * region.array.BYTES_PER_ELEMENT, 0);
    const nodes = range(0, 1000).map(() => world.spawn(unit));
    const before = used();
    for (const node of nodes) choose(world, node);
    return { before, added: (used() - before) / 1000 };
  };
  const groupsOf = (count) =>
    range(0, count).map((slot) => group(0x1000 + slot, [0x2000 + slot, 0x3000 + slot]));
  const choosing = (slots) => (world, node) => {
    for (const slot of slots) world.setLayer(node, guid(0x1000 + slot), guid(0x3000 + slot));
  };

  test('more groups cost a node nothing until it chooses in them', () => {
    expect(
      bytesANode(groupsOf(300), () => {}).before - bytesANode(groupsOf(1), () => {}).before,
    ).toBeLessThan(100);
  });

  test('the 16 inline groups take a byte each, and a later choice an 8-byte entry in a list', () => {
    expect(bytesANode(groupsOf(300), choosing(range(0, 16))).added).toBe(16);
    const [one, two] = [[299], [299, 20]].map((slots) => bytesANode(groupsOf(300), choosing(slots)).added);
    // The list's 4-byte reference, and 16 bytes that the allocator and the list's length take.
    expect([one, two]).toEqual([expect.closeTo(4 + 16 + 8, 1), expect.closeTo(4 + 16 + 16, 1)]);
  });
});

test('a node cannot be given two values of one group, or a value of another group', () => {
  const { world } = setUp(usual);
  const Other = layerGroup(guid(9), { values: { Only: guid(8) } });
  expect(() => world.spawn(unit, {}, { layers: [Red, Blue] })).toThrow(
    `expected one value of the group ${Team.id}`,
  );
  expect(() => world.setLayer(world.spawn(unit), Team, Other.values.Only)).toThrow(
    `expected a value of the group ${Team.id}`,
  );
  expect(() => world.spawn(unit, { hits: Other.everything })).toThrow(
    `unit.hits: expected a mask of the group ${Team.id}`,
  );
});

describe('masks', () => {
  test('combine as sets do, and keep the values that the layout lacks', () => {
    const { world } = setUp(usual);
    const [warm, cold, every] = [Team.mask(Red, guid(99)), Team.mask(Red, Blue), Team.everything].map(
      (mask) => world.bind(mask),
    );
    expect(warm.union(cold).values).toEqual([Red.id, Blue.id, guid(99)]);
    expect(warm.intersection(cold).values).toEqual([Red.id]);
    expect(warm.without(cold).values).toEqual([guid(99)]);
    expect(every.intersection(warm).values).toEqual(warm.values);
    expect([every.union(warm).values, every.without(warm).values, warm.without(every).values]).toEqual([
      'everything',
      [None.id, Blue.id],
      [],
    ]);
    expect([warm.has(Red), warm.has(Blue), warm.has(guid(99))]).toEqual([true, false, false]);
  });

  test('become 32 bits only if their group has at most 32 values, whichever bits are set', () => {
    const bound = (count, mask) =>
      setUp({ groups: [group(1, range(2, count), { name: 'Wide' })] }).world.bind(mask);
    expect(bound(32, Team.mask(guid(2), guid(33))).toUint32()).toBe(0x8000_0001);
    expect(bound(32, Team.everything).toUint32()).toBe(0xffff_ffff);
    expect(() => bound(33, Team.mask(guid(2))).toUint32()).toThrow(
      /the group "Wide" .* does not fit in 32 bits: the group has 33 values/,
    );
  });

  test('at run time refuse JSON, as layer sets do, and say what to save', () => {
    const { world } = setUp(usual);
    const node = world.spawn(unit, { hits: Team.mask(Blue) }, { layers: [Red] });
    expect(() => JSON.stringify({ mask: world.view(node, hits) })).toThrow('save mask.toMask() instead');
    expect(() => JSON.stringify([world.layers(node)])).toThrow('save layers.toGuids() instead');
    expect(
      JSON.parse(
        JSON.stringify([
          world.view(node, hits).toMask(),
          world.get(node, hits),
          world.layers(node).toGuids(),
        ]),
      ),
    ).toEqual([
      { group: Team.id, values: [Blue.id] },
      { group: Team.id, values: [Blue.id] },
      { [Team.id]: Red.id },
    ]);
  });

  test('of a missing group match nothing, even "everything"', () => {
    const { world } = setUp({});
    const node = world.spawn(unit);
    expect([
      world.count(unit, Team.everything),
      world.isIn(node, Team.everything),
      world.isIn(node, world.view(node, hits)),
    ]).toEqual([0, false, false]);
    expect(world.count(unit, noneOf(Team.everything))).toBe(1);
  });
});

test('a missing group, value or tag is warned of once in each layout', () => {
  for (const { world, warnings } of [setUp(usual), setUp(usual)]) {
    for (const node of [world.spawn(unit), world.spawn(unit)]) {
      world.setLayer(node, Team, guid(97));
      world.set(node, hits, Team.mask(guid(97)));
      world.setLayer(node, guid(98), guid(96));
      world.addTag(node, guid(99));
      expect([
        world.layerOf(node, Team),
        world.layerOf(node, guid(98)),
        world.hasTag(node, guid(99)),
        world.find(guid(99)),
      ]).toEqual([None.id, undefined, false, null]);
    }
    expect(warnings.map((text) => text.split(' ').slice(1, 3).join(' '))).toEqual([
      `value ${guid(97)}`,
      `group ${guid(98)}`,
      `tag ${guid(99)}`,
    ]);
  }
});

test.each(everyWidth)('selectors pick what a plain filter does, with $simd', (kernels) => {
  const values = range(0x100, 256);
  const { tables } = layoutOf({
    groups: [group(1, values), ...fillers(16), group(5, [6, 7, 8])],
    tags: tags(0x10, 0x11),
  });
  const leaf = fc.oneof(
    fc.subarray(values).map((ids) => [Team.mask(...ids.map(guid)), (node) => ids.includes(node.wide)]),
    fc
      .subarray([6, 7, 8])
      .map((ids) => [{ group: guid(5), values: ids.map(guid) }, (node) => ids.includes(node.late)]),
    fc.constantFrom(Boss, Hurt).map((key) => [key, (node) => node.tags.includes(key)]),
  );
  const { selector } = fc.letrec((tie) => ({
    selector: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc
        .tuple(fc.constantFrom(allOf, anyOf, noneOf), fc.array(tie('selector'), { maxLength: 3 }))
        .map(([combine, parts]) => [
          combine(...parts.map(([part]) => part)),
          (node) =>
            combine === allOf
              ? parts.every(([, picks]) => picks(node))
              : parts.some(([, picks]) => picks(node)) === (combine === anyOf),
        ]),
    ),
  }));
  const node = fc.record({
    wide: fc.constantFrom(...values),
    late: fc.constantFrom(6, 7, 8),
    tags: fc.subarray([Boss, Hurt]),
    active: fc.nat(9).map(Boolean),
  });
  fc.assert(
    fc.property(fc.array(node, { maxLength: 150, size: 'max' }), selector, (nodes, [where, picks]) => {
      const { world } = worldOf({ kinds: [unit] }, tables, kernels);
      for (const { wide, late, tags, active } of nodes) {
        world.spawn(unit, {}, { layers: { [Team.id]: guid(wide), [guid(5)]: guid(late) }, tags, active });
      }
      const expected = [...nodes.keys()].filter((row) => nodes[row].active && picks(nodes[row]));
      expect([[...world.rows(unit, where)], world.count(unit, where)]).toEqual([expected, expected.length]);
    }),
    { seed: 10, numRuns: 60 },
  );
});

test('a system runs over only the active nodes that its mask or tag selects, as they are in that tick', async () => {
  const simulation = await simulate(
    `
    const Team = layerGroup('${guid(1)}', { values: { None: '${guid(2)}', Red: '${guid(3)}' } });
    const Boss = tag('${guid(0x10)}');
    const visits = component('visits', t.u32());
    const unit = kind('unit', { visits }, { max: 100 });
    const count = (name, where, step) => system(name, { each: unit, where, chunk: 2, writes: { visits },
      run({ visits }, { start, end }) { for (let row = start; row < end; row++) visits[row] += step; } });
    const promote = system('promote', { each: unit, where: noneOf(Boss, Team.values.Red), run(_, { start, end, queue, node }) {
      for (let row = start; row < end; row++) { queue.addTag(node(row), Boss); queue.setLayer(node(row), Team, Team.values.Red); } } });
    export default defineGame({
      kinds: [unit],
      layout: (builder) => builder.group(Team).tag(Boss),
      systems: [count('all', undefined, 1), count('red', Team.mask(Team.values.Red), 10), count('bosses', Boss, 100), promote],
      onStart(world) {
        for (const placement of [{}, { layers: [Team.values.Red] }, { tags: [Boss] }, { tags: [Boss], active: false }]) world.spawn(unit, {}, placement);
      },
    });`,
    { check: true },
  );
  simulation.step(2);
  expect(nodesOf(simulation).map(({ visits }) => visits)).toEqual([112, 22, 202, 0]);
});

test('300 groups of 256 values and all 65,536 tags work', async () => {
  const valueAt = (slot, index) => 0x100_0000 + 256 * slot + index;
  const groups = range(0, 300).map((slot) => group(0x20_0000 + slot, range(valueAt(slot, 0), 256)));
  const source = `export default defineGame({ kinds: [kind('unit', { hits: component('hits', t.u8()) }, { max: 9 })] });`;
  const simulation = await simulate(source, {
    files: { 'assets/layers.json': { groups, tags: tags(...range(1, 65_536)) } },
  });
  const [full, plain] = [simulation.world.spawn(unit), simulation.world.spawn(unit)];
  for (let slot = 299; slot >= 0; slot--)
    simulation.world.setLayer(full, guid(0x20_0000 + slot), guid(valueAt(slot, 255 - (slot % 256))));
  for (const id of range(1, 65_536)) simulation.world.addTag(full, guid(id));
  simulation.world.addTag(plain, guid(1));

  const copy = simulation.fork();
  expect(copy.load(simulation.save())).toEqual([]);
  const { world } = copy;
  const [first, second] = world.nodes(unit);
  const layers = world.layers(first);
  expect(range(0, 300).map((slot) => layers.index(guid(0x20_0000 + slot)))).toEqual(
    range(0, 300).map((slot) => 255 - (slot % 256)),
  );
  expect(world.nodes(unit, { group: guid(0x20_0000 + 256), values: [guid(valueAt(256, 255))] })).toEqual([
    first,
  ]);
  // The first and the last GUID have ids 0 and 65,535.
  expect([world.findAll(guid(1)), world.findAll(guid(65_536)), world.tags(first).length]).toEqual([
    [first, second],
    [first],
    65_536,
  ]);
  expect(simulation.notes).toEqual([]);
});

test("a tag's list stays in proportion to its matches, after 100,000 removals and under flicker", () => {
  const { world, state } = setUp(usual);
  const nodes = range(0, 100_010).map(() => world.spawn(unit, {}, { tags: [Boss] }));
  for (const [index, node] of nodes.slice(10).entries())
    index % 2 ? world.removeTag(node, Boss) : world.despawn(node);
  for (let round = 0; round < 1000; round++)
    world.removeTag(nodes[round % 10], Boss) && world.addTag(nodes[round % 10], Boss);
  expect(world.findAll(Boss)).toEqual(nodes.slice(0, 10));
  expect(state.tagIndex.nodes(0)).toHaveLength(10);
});

test('many tags on many nodes, added and removed at random, are found as a plain model finds them', () => {
  const ids = range(1, 40);
  const { tables } = layoutOf({ tags: tags(...ids) });
  const edits = fc.array(fc.tuple(fc.nat(5), fc.nat(39), fc.nat(99)), { maxLength: 1500, size: 'max' });
  fc.assert(
    fc.property(edits, (list) => {
      const { world } = worldOf({ kinds: [unit] }, tables);
      const fresh = () => ({ node: world.spawn(unit), has: new Set() });
      const model = range(0, 6).map(fresh);
      for (const [step, [at, tagAt, dice]] of list.entries()) {
        const { node, has } = model[at];
        // Tags pile up in the first half, and drain in the second.
        if (dice === 0) world.despawn(model.splice(at, 1)[0].node) && model.push(fresh());
        else if (dice < (2 * step < list.length ? 85 : 15))
          world.addTag(node, guid(ids[tagAt])) && has.add(ids[tagAt]);
        else world.removeTag(node, guid(ids[tagAt])) && has.delete(ids[tagAt]);
      }
      for (const id of ids)
        expect(world.findAll(guid(id))).toEqual(
          model.filter(({ has }) => has.has(id)).map(({ node }) => node),
        );
    }),
    { seed: 13, numRuns: 40 },
  );
});
