import { describe, expect, test } from 'vitest';
import { component, kind, layerGroup, t } from '../../../src/index.ts';
import { guid } from '../../support/folders.ts';
import { group, range, tags } from '../../support/layouts.ts';
import { simulate } from '../../support/worlds.ts';

const [TEAM, NONE, RED, BLUE, BOSS, LOOT] = [1, 2, 3, 4, 8, 9].map(guid);
const [GUN, SHIP, ELITE, LEVEL, OTHER] = range(0x50, 5).map(guid);

const sourceOf = (more = '') => `
  const position = component('position', t.vec3());
  const label = component('label', t.string({ max: 20 }));
  const aim = component('aim', t.struct({ at: t.node(), also: t.list(t.node(), { max: 3 }), hits: t.mask(layerGroup('${TEAM}')) }));
  const grudges = component('grudges', t.map(t.node(), t.u8(), { max: 3 }));
  const shield = component('shield', t.u8());
  const ship = kind('ship', { label, position, aim, grudges, shield: optional(shield) }, { max: 4 });
  const part = kind('part', { label, aim }, { max: 8 });
  export default defineGame({ kinds: [ship, part], ${more} });`;

const label = component('label', t.string({ max: 20 }));
const [ship, part] = ['ship', 'part'].map((name) => kind(name, {}, { max: 1 }));

const prefab = (id, ...nodes) => ({ id, type: 'prefab', nodes });
const scene = (id, ...nodes) => ({ id, type: 'scene', nodes });
const gun = prefab(
  GUN,
  { id: 'base', kind: 'part', components: { label: 'gun', aim: { at: 'barrel' } } },
  { id: 'barrel', kind: 'part', components: { label: 'barrel' }, tags: [LOOT] },
);
const shipPrefab = prefab(
  SHIP,
  {
    id: 'hull',
    kind: 'ship',
    components: { label: 'ship', position: [1, 2, 3], shield: 5, aim: { at: 'left/barrel', hits: [RED] } },
    layers: { [TEAM]: RED },
    tags: [LOOT],
  },
  {
    id: 'left',
    prefab: GUN,
    overrides: { barrel: { components: { label: 'long barrel', aim: { at: 'hull' } } } },
  },
);

function open(assets, more, settings) {
  const files = Object.fromEntries(assets.map((asset, index) => [`assets/${index}.json`, asset]));
  return simulate(sourceOf(more), {
    files: { 'assets/layers.json': { groups: [group(1, [2, 3, 4])], tags: tags(8, 9) }, ...files },
    ...settings,
  });
}

/** The dump, with each handle replaced by its node's label. */
function labelled(simulation) {
  const { nodes } = simulation.dump();
  const labels = new Map(nodes.map(({ handle, components }) => [handle, components.label]));
  const name = (_, value) => (value instanceof Map ? [...value] : (labels.get(value) ?? value));
  return JSON.parse(
    JSON.stringify(
      nodes.map(({ components, handle, kind, ...rest }) => ({ ...components, ...rest })),
      name,
    ),
  );
}

test('a prefab is spawned with its nested prefabs, and each instance refers to its own nodes', async () => {
  const simulation = await open([gun, shipPrefab]);
  const { world } = simulation;
  const roots = [0, 1].map(() => world.spawn(ship, {}, { prefab: SHIP }));
  expect(labelled(simulation).slice(0, 3)).toMatchObject([
    {
      label: 'ship',
      position: { x: 1, y: 2, z: 3 },
      aim: { at: 'long barrel', hits: { values: [RED] } },
      layers: { [TEAM]: RED },
    },
    { label: 'gun', parent: 'ship', aim: { at: 'long barrel' } },
    { label: 'long barrel', parent: 'gun', aim: { at: 'ship' }, tags: [LOOT] },
  ]);
  const aim = component('aim', t.node());
  for (const root of roots) expect(world.get(world.get(root, aim).at, aim).at).toBe(root);
});

test("a spawn's values and placement override the prefab's root, a field at a time", async () => {
  const simulation = await open([gun, shipPrefab]);
  const target = simulation.world.spawn(part, { label: 'target' });
  simulation.world.spawn(
    ship,
    { position: { y: 9 }, aim: { also: [target] } },
    { prefab: SHIP.toUpperCase(), parent: target, layers: { [TEAM]: BLUE }, tags: [BOSS], active: false },
  );
  expect(labelled(simulation)[1]).toMatchObject({
    ...{ position: { x: 1, y: 9, z: 3 }, aim: { at: 'long barrel', also: ['target'] } },
    ...{ parent: 'target', layers: { [TEAM]: BLUE }, tags: [BOSS, LOOT], active: false },
  });
  expect(simulation.world.findAll(LOOT)).toEqual([]);
  expect(() => simulation.world.spawn(part, {}, { prefab: SHIP })).toThrow(
    'expected a root of the kind "part", got "ship"',
  );
  expect(() => simulation.world.spawn(part, {}, { prefab: LEVEL })).toThrow(
    'expected the GUID of a prefab in assets/',
  );
});

test('a variant changes, resets and removes parts of its base, and a scene can override it again', async () => {
  const elite = prefab(
    ELITE,
    {
      prefab: SHIP,
      components: { label: 'elite', shield: null },
      layers: { [TEAM]: null },
      tags: [BOSS],
      removeTags: [LOOT],
      overrides: { left: { removed: true } },
    },
    { id: 'right', prefab: GUN },
  );
  const level = scene(
    LEVEL,
    { kind: 'part', parent: 'boss/right/barrel', components: { label: 'flag' }, layers: { [TEAM]: NONE } },
    {
      id: 'boss',
      prefab: ELITE,
      components: { grudges: { 'boss/right': 2 } },
      overrides: { 'right/barrel': { active: false }, hull: { components: { position: { z: 7 } } } },
    },
  );
  const simulation = await open(
    [level, elite, shipPrefab, gun],
    `onStart: (world) => void world.loadScene('${LEVEL}')`,
  );
  const nodes = labelled(simulation);
  expect(nodes).toMatchObject([
    { label: 'flag', parent: 'barrel', scene: LEVEL, layers: { [TEAM]: NONE } },
    {
      label: 'elite',
      position: { x: 1, y: 2, z: 7 },
      aim: { at: null },
      grudges: [['gun', 2]],
      tags: [BOSS],
    },
    { label: 'gun', parent: 'elite', aim: { at: 'barrel' } },
    { label: 'barrel', parent: 'gun', active: false },
  ]);
  expect([nodes[1].shield, nodes[1].layers]).toEqual([undefined, undefined]);
});

describe('scenes', () => {
  const named = (name, more) => ({ kind: 'part', components: { label: name }, tags: [BOSS], ...more });
  const levels = [
    scene(LEVEL, named('a1', { id: 'a' }), named('a2', { parent: 'a' })),
    scene(OTHER, named('b1')),
  ];
  const found = ({ world }) => world.findAll(BOSS).map((node) => world.get(node, label));

  test('load additively, are found in load order before persistent nodes, and take only their own nodes along', async () => {
    const simulation = await open(levels);
    const { world } = simulation;
    world.spawn(part, { label: 'kept' }, { tags: [BOSS] });
    for (const id of [OTHER, LEVEL, OTHER]) expect(world.loadScene(id)).toBe(true);
    world.spawn(part, { label: 'b2' }, { tags: [BOSS], scene: OTHER });
    expect([found(simulation), world.scenes()]).toEqual([
      ['b1', 'b2', 'a1', 'a2', 'kept'],
      [OTHER, LEVEL],
    ]);
    world.moveToScene(world.findAll(BOSS)[3], null);
    for (const id of [LEVEL, OTHER]) world.unloadScene(id);
    world.loadScene(OTHER);
    expect(found(simulation)).toEqual(['b1', 'kept', 'a2']);
    expect(world.spawn(part, {}, { scene: LEVEL })).toBeNull();
  });

  test('a scene or prefab that does not fit adds nothing', async () => {
    const { world } = await open([...levels, gun, shipPrefab]);
    for (let count = 0; count < 7; count++) world.spawn(part);
    expect([world.loadScene(LEVEL), world.spawn(ship, {}, { prefab: SHIP })]).toEqual([false, null]);
    expect([world.count(part), world.count(ship), world.scenes()]).toEqual([7, 0, []]);
  });

  test('a system loads, spawns, clones, moves and unloads through the queue', async () => {
    const script = `systems: [system('script', { run(_, { queue, tick, world }) {
      if (tick === 1) { queue.loadScene('${LEVEL}'); queue.spawn(part, { label: 'made' }, { prefab: '${GUN}', scene: '${LEVEL}', tags: ['${BOSS}'] }); }
      if (tick === 2) { const [, child, made] = world.findAll('${BOSS}'); queue.moveToScene(made, null); queue.clone(made); queue.setParent(child, made); queue.unloadScene('${LEVEL}'); }
    } })]`;
    const simulation = await open([...levels, gun], script, { check: true });
    simulation.step();
    expect(found(simulation)).toEqual(['a1', 'a2', 'made']);
    simulation.step();
    expect(labelled(simulation).map((node) => node.label)).toEqual([
      'a2',
      'made',
      'barrel',
      'made',
      'barrel',
    ]);
  });

  test('a reference to something deleted loads, is kept, and is warned of once', async () => {
    const lost = {
      layers: { [TEAM]: guid(77) },
      tags: [guid(78)],
      components: { aim: { hits: [guid(77), BLUE] } },
    };
    const simulation = await open(
      [scene(LEVEL, named('x', lost), named('y', lost))],
      `onStart: (world) => void world.loadScene('${LEVEL}')`,
    );
    const [node] = simulation.world.nodes(part);
    expect(simulation.world.layerOf(node, layerGroup(TEAM))).toBe(NONE);
    expect(labelled(simulation)[0]).toMatchObject({
      layers: lost.layers,
      tags: lost.tags,
      aim: { hits: { values: [BLUE, guid(77)] } },
    });
    expect(simulation.notes).toHaveLength(2);
  });
});

describe('a file with mistakes is refused as the game loads, with its line', () => {
  const problemsOf = (assets) =>
    open(assets).then(
      () => [],
      ({ message }) => message.split('\n  ').slice(1),
    );
  const inScene = (...nodes) => [scene(LEVEL, ...nodes), gun];

  test.each([
    [inScene({ kind: 'boat' }), '"kind": expected one of {ship, part}, got "boat"'],
    [inScene({}), 'a node has either a "kind" or a "prefab"'],
    [inScene({ kind: 'part', componets: {} }), '"componets" is not known here'],
    [
      inScene({ kind: 'part', components: { position: [0, 0, 0] } }),
      'expected one of its components {label, aim}, got "position"',
    ],
    [
      inScene({ kind: 'ship', components: { position: [0, 0] } }),
      'position: expected an object with {x, y, z}, got a list of 2',
    ],
    [inScene({ kind: 'ship', components: { label: null } }), 'label: expected a string'],
    [inScene({ kind: 'part', components: { aim: { at: 'nobody' } } }), 'expected the id of a node here'],
    [inScene({ kind: 'part', components: { aim: { at: 4294967296 } } }), 'expected the id of a node here'],
    [inScene({ kind: 'part', components: { aim: { hits: ['Red'] } } }), 'aim.hits: expected a mask'],
    [
      inScene({ kind: 'part', layers: { [guid(0xab)]: RED, [guid(0xab).toUpperCase()]: BLUE } }),
      `the node has two values of the group ${guid(0xab)}`,
    ],
    [
      inScene({ kind: 'part', layers: { [TEAM]: [RED, BLUE] } }),
      "expected one value's GUID, or null, got a list of 2",
    ],
    [inScene({ kind: 'part', tags: ['Boss'] }), 'expected a GUID'],
    [inScene({ id: 'a', kind: 'part' }, { id: 'a', kind: 'part' }), 'another node has the id "a"'],
    [
      inScene({ id: 'a', kind: 'part', parent: 'b' }, { id: 'b', kind: 'part', parent: 'a' }),
      'the node is its own ancestor',
    ],
    [inScene({ id: 'a', prefab: GUN, parent: 'a/barrel' }), 'the node is its own ancestor'],
    [inScene({ prefab: OTHER }), 'expected the GUID of a prefab in assets/'],
    [inScene({ prefab: GUN, overrides: { muzzle: {} } }), 'got "muzzle"'],
    [
      inScene({ prefab: GUN, overrides: { base: { removed: true } } }),
      'an instance cannot remove its own root',
    ],
    [[prefab(GUN)], 'a prefab needs a node'],
    [[{ type: 'scene', nodes: [] }], '"id": expected a GUID'],
    [[{ id: LEVEL, nodes: [] }], '"type": expected "scene" or "prefab", got nothing'],
  ])('%#', async (assets, cause) => {
    const problems = await problemsOf(assets);
    expect(problems).toEqual([expect.stringContaining(cause)]);
    expect(problems[0]).toMatch(/0\.json:\d+:\d+: /);
  });

  test('a prefab that contains itself shows the cycle', async () => {
    const assets = [prefab(GUN, { kind: 'part' }, { prefab: SHIP }), prefab(SHIP, { prefab: GUN })];
    expect(await problemsOf(assets)).toEqual([
      expect.stringMatching(/a prefab contains itself: .*0\.json → .*1\.json → .*0\.json/),
    ]);
  });

  test('prefabs that multiply past the limit are refused', async () => {
    const tower = range(0, 9).map((level) =>
      prefab(
        guid(0x60 + level),
        { kind: 'part' },
        ...Array(level && 40).fill({ prefab: guid(0x5f + level) }),
      ),
    );
    expect((await problemsOf(tower))[0]).toContain('have more than 2097152 nodes');
  });
});
