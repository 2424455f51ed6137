import assert from 'node:assert';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { view } from '../../../src/data/declarations.ts';
import { guid } from '../../support/folders.ts';
import { load, seenBy, servedRoom } from '../../support/served-room.ts';

const CELL = 4;
const GROUP = guid(0x100);
const VALUES = [guid(0x101), guid(0x102), guid(0x103)];
const SEATS = 3;

const source = (vector, hasSpace) => `
  const looks = layerGroup('${GROUP}', { values: { a: '${VALUES[0]}', b: '${VALUES[1]}', c: '${VALUES[2]}' } });
  const position = component('position', t.${vector}({ send: 1 / 64 }));
  const data = component('data', t.struct({
    u8: t.u8(), i8: t.i8(), u16: t.u16(), i16: t.i16(), u32: t.u32(), i32: t.i32(), f32: t.f32(), f64: t.f64(),
    rough: t.f64({ send: 0.01 }), turn: t.quat({ send: 1 / 256 }), flag: t.bool(), mood: t.enum(['calm', 'wild']),
    friend: t.node(), name: t.string({ max: 40 }), list: t.list(t.struct({ n: t.i16() }), { max: 4 }),
    bag: t.map(t.string({ max: 4 }), t.u8(), { max: 4 }), mask: t.mask(looks), secret: t.u32({ send: false }),
  }, { send: true }));
  const badge = component('badge', t.struct({ rank: t.u8(), title: t.string({ max: 40 }) }, { send: true }));
  const unsent = component('unsent', t.string({ max: 40 }));
  export default defineGame({
    kinds: [
      kind('ghost', { position: component('place', t.vec3()) }, { max: 2 }),
      kind('fish', { position, data, badge: optional(badge), unsent }, { max: 24 }),
      kind('crumb', { position }, { max: 40 }),
      kind('rule', { data }, { max: 3 }),
    ],
    players: players({ max: ${SEATS}, components: { badge: optional(badge) } }),
    resources: [resource('score', { points: t.u32({ send: true }), secret: t.u32() })],
    events: [event('quiet', { n: t.u8() }), event('loud', { n: t.u8() }, { send: true })],
    ${hasSpace ? `space: { position, cell: ${CELL} },` : ''}
    layout(builder) { builder.group(looks).rendering(looks); },
  });`;

const float = (limit) => fc.integer({ min: -1000 * limit, max: 1000 * limit }).map((n) => n / 1000);
const coordinate = fc.oneof(
  { weight: 12, arbitrary: float(9) },
  { weight: 3, arbitrary: fc.integer({ min: -2, max: 2 }).map((cell) => cell * CELL) },
  { weight: 1, arbitrary: fc.constantFrom(1e6, -3e7, 5e7, -1e9) },
);
const point = (axis) => fc.record({ x: axis, y: axis, z: axis });
const integer = (min, max) => fc.integer({ min, max });
const text = fc.string({ unit: 'grapheme', maxLength: 3 }).filter(({ length }) => length <= 40);
const mask = fc
  .oneof(fc.constant('everything'), fc.subarray(VALUES))
  .map((values) => ({ group: GROUP, values }));
const finite = { noNaN: true, noDefaultInfinity: true };
const data = fc.record(
  {
    u8: integer(0, 255),
    i8: integer(-128, 127),
    u16: integer(0, 65_535),
    i16: integer(-32_768, 32_767),
    u32: integer(0, 2 ** 32 - 1),
    i32: fc.integer(),
    f32: fc.float(finite),
    f64: fc.double(finite),
    rough: fc.oneof(float(1000), fc.double(finite), fc.constantFrom(21_474_836.47, -21_474_836.48)),
    turn: fc.record({ x: float(1), w: float(1) }),
    flag: fc.boolean(),
    mood: fc.constantFrom('calm', 'wild'),
    name: text,
    list: fc.array(fc.record({ n: integer(-9, 9) }), { maxLength: 4 }),
    bag: fc.dictionary(fc.constantFrom('a', 'bb', 'é'), integer(0, 255)),
    mask,
    secret: fc.nat(),
  },
  { requiredKeys: [] },
);
const action = (type, parts = {}) => fc.record({ type: fc.constant(type), pick: fc.nat(999), ...parts });
const spawn = action('spawn', {
  kind: fc.constantFrom('fish', 'fish', 'crumb', 'crumb', 'rule'),
  at: point(coordinate),
  data,
});
const anyAction = fc.oneof(
  { weight: 4, arbitrary: spawn },
  { weight: 2, arbitrary: action('despawn') },
  { weight: 2, arbitrary: action('drift', { by: point(float(2)) }) },
  action('teleport', { at: point(coordinate) }),
  action('change', { data }),
  action('badge', { badge: fc.option(fc.record({ rank: integer(0, 255), title: text })) }),
  action('activate', { active: fc.boolean() }),
  action('paint', { value: fc.constantFrom(...VALUES) }),
  action('look', { center: point(coordinate), radius: fc.constantFrom(0, 1, 2.5, 4, 7, 1e30), sees: mask }),
  action('follow'),
  action('stall'),
  action('join'),
  action('swap'),
  action('leave'),
  action('score'),
);
const script = fc.array(fc.array(anyAction, { maxLength: 8 }), { minLength: 25, maxLength: 40 });

function perform(game, room, drifts, { type, pick, ...given }) {
  const { world, kinds, clients } = room;
  const { position, data, badge } = kinds.fish.components;
  const choose = (list) => list[pick % list.length] ?? null;
  const fit = ({ x, y, z }) => ('z' in position.field.fields ? { x, y, z } : { x, y });
  const nodes = [kinds.fish, kinds.crumb, kinds.rule].flatMap((kind) => world.nodes(kind));
  const node = choose(nodes);
  const anyone = choose([...nodes, ...world.nodes(game.definition.players)]);
  const client = choose([...clients]);
  if (type === 'spawn') {
    const spawned = world.spawn(kinds[given.kind]);
    world.set(spawned, position, fit(given.at));
    world.set(spawned, data, { ...given.data, friend: node });
  }
  if (type === 'despawn') world.despawn(node);
  if (type === 'drift') drifts.set(node, fit(given.by));
  if (type === 'teleport') world.set(node, position, fit(given.at));
  if (type === 'change') world.set(node, data, given.data);
  if (type === 'badge') given.badge ? world.set(anyone, badge, given.badge) : world.remove(anyone, badge);
  if (type === 'activate') world.setActive(node, given.active);
  if (type === 'paint') world.setLayer(anyone, GROUP, given.value);
  if (type === 'look' && client) world.set(client.player, view, { ...given, follow: null });
  if (type === 'follow' && client) world.set(client.player, view, { follow: node, radius: 3 });
  if (type === 'stall' && client) client.isStalled = !client.isStalled;
  if ((type === 'leave' || type === 'swap') && client) room.leave(client);
  if ((type === 'join' || type === 'swap') && clients.size < SEATS) room.join();
  if (type === 'score') world.resource(game.definition.resources[0]).points = pick;
}

/** The plain rule for what a player sees. */
function isVisible({ definition }, { world, kinds }, player, node) {
  const { follow, center, radius, sees } = world.get(player, view);
  if (!world.isActive(node) || !world.isIn(node, sees)) return false;
  const { position } = kinds.fish.components;
  const at = definition.space && world.get(node, position);
  if (!at) return true;
  const eye = world.get(follow, position) ?? center;
  const gaps = Object.keys(at).map((axis) => {
    const low = Math.floor(at[axis] / CELL) * CELL;
    return Math.max(0, low - eye[axis], eye[axis] - low - CELL);
  });
  return gaps.reduce((sum, gap) => sum + gap * gap, 0) <= radius * radius;
}

function expectSent(field, seen, real, path) {
  if (field.type === 'struct') {
    const names = Object.keys(field.fields).filter((name) => real[name] !== undefined);
    assert.deepStrictEqual(Object.keys(seen), names, path);
    for (const name of names) expectSent(field.fields[name], seen[name], real[name], `${path}.${name}`);
  } else if (typeof field.send === 'number') {
    assert(Math.abs(seen - real) <= field.send * 0.500001, `${path}: saw ${seen} for ${real}`);
  } else {
    assert.deepStrictEqual(seen, real, path);
  }
}

function expectReplica(game, room, client) {
  for (const table of client.decoder.tables) {
    const { name, role, row } = table.schema;
    const real = room.state.tables.find((each) => each.name === name);
    if (role === 'resource') {
      expectSent(row, table.at(0), real.read(0), name);
      continue;
    }
    const visible = room.world
      .nodes(real.declaration)
      .filter((node) => isVisible(game, room, client.player, node));
    assert.deepStrictEqual([...table].map(([handle]) => handle).sort(), visible.sort(), name);
    for (const node of visible) {
      expectSent(row, table.get(node), real.read(real.rowOf(node)), name);
      assert.equal(
        game.build.manifest.rendering[table.layers[table.rowOf(node)]],
        room.world.layerOf(node, GROUP),
      );
    }
  }
}

describe.each([
  ['in 3D', 'vec3', true],
  ['in 2D', 'vec2', true],
  ['with no space', 'vec3', false],
])('%s', (_name, vector, hasSpace) => {
  test('every client decodes exactly what it should see, whatever happens', async () => {
    const game = await load(source(vector, hasSpace));
    let nodesSeen = 0;
    fc.assert(
      fc.property(script, (ticks) => {
        const room = servedRoom(game);
        const drifts = new Map();
        room.join();
        room.join();
        for (const actions of ticks) {
          for (const each of actions) perform(game, room, drifts, each);
          for (const [node, by] of drifts) room.world.add(node, room.kinds.fish.components.position, by);
          room.step();
          for (const client of room.clients) {
            assert.equal(client.frame?.tick, client.isStalled ? undefined : room.state.tick);
            if (!client.isStalled) expectReplica(game, room, client);
            nodesSeen += client.decoder.tables.find(({ schema }) => schema.name === 'fish').count;
          }
        }
      }),
      { seed: 2, numRuns: 60, endOnFailure: true },
    );
    expect(nodesSeen).toBeGreaterThan(2000);
  });
});

describe('a frame', async () => {
  const game = await load(source('vec3', true));
  const holds = ({ bytes }, text) => Buffer.from(bytes).includes(text);
  /** Numbers are not on whole bytes, so every shift is searched. */
  const holdsWord = ({ bytes }, word) => {
    const bits = Array.from(bytes, (byte) => byte.toString(2).padStart(8, '0'));
    return bits.reverse().join('').includes(word.toString(2).padStart(32, '0'));
  };

  test('has no trace of unsent fields, or of masked, inactive or distant nodes', () => {
    const room = servedRoom(game);
    const { world, kinds } = room;
    const [blind, sighted] = [room.join(), room.join()];
    room.step();
    world.set(blind.player, view, { radius: 5, sees: { group: GROUP, values: [VALUES[0]] } });
    world.spawn(kinds.fish, {
      data: { name: 'plain', u32: 0xdeadbeef, secret: 0xfeedface },
      unsent: 'private',
    });
    world.spawn(
      kinds.fish,
      { data: { name: 'masked', u32: 0xcafed00d } },
      { layers: { [GROUP]: VALUES[1] } },
    );
    world.spawn(kinds.fish, { data: { name: 'asleep' } }, { active: false });
    world.spawn(kinds.fish, { data: { name: 'distant' }, position: { x: 100 } });
    room.step();

    const texts = (client) =>
      ['plain', 'private', 'masked', 'asleep', 'distant'].filter((each) => holds(client, each));
    const words = (client) => [0xdeadbeef, 0xfeedface, 0xcafed00d].filter((each) => holdsWord(client, each));
    expect([texts(blind), words(blind)]).toEqual([['plain'], [0xdeadbeef]]);
    expect(texts(sighted)).toEqual(['plain', 'masked', 'distant']);
    expect(words(sighted)).toEqual([0xdeadbeef, 0xcafed00d]);
  });

  test('is its three-byte head alone while nothing sent changes', () => {
    const room = servedRoom(game);
    const { world, kinds } = room;
    const client = room.join();
    const values = { data: { name: 'still' }, badge: { rank: 1 } };
    const fish = Array.from({ length: 20 }, (_, x) =>
      world.spawn(kinds.fish, { ...values, position: { x } }),
    );
    room.step();
    world.set(fish[0], kinds.fish.components.data, { secret: 7, name: 'still' });
    room.step();
    expect([...client.bytes]).toEqual([0xc1, 2, 0]);
    expect(seenBy(client, 'fish').size).toBe(20);
  });

  test('carries the sent events of its tick, in order', () => {
    const room = servedRoom(game);
    const client = room.join();
    const [quiet, loud] = game.definition.events;
    for (const [n, event] of [loud, quiet, loud].entries()) room.world.emit(event, { n });
    room.step();
    expect(client.frame.events).toEqual([0, 2].map((n) => ({ name: 'loud', value: { n } })));
    room.step();
    expect(client.frame.events).toEqual([]);
  });
});

test('thousands of nodes, each alone in a cell, all teleport at once', async () => {
  const room = servedRoom(
    await load(`const position = component('position', t.vec3({ send: 1 / 1024 }));
      export default defineGame({ kinds: [kind('dot', { position }, { max: 3000 })], space: { position, cell: 1 } });`),
  );
  const { position } = room.kinds.dot.components;
  const client = room.join();
  const dots = Array.from({ length: 3000 }, () => room.world.spawn(room.kinds.dot));
  for (const y of [1, -2e6, 3e9, 3e9, 5]) {
    for (const [x, dot] of dots.entries()) room.world.set(dot, position, { x, y, z: -y });
    room.step();
    expect(seenBy(client, 'dot')).toEqual(
      new Map(dots.map((dot, x) => [dot, { position: { x, y, z: -y } }])),
    );
  }
});

test.each([
  ['list', `resources: [resource('hand', { cards: t.list(card, { max: 2, send: true }) })]`, 'hand.cards'],
  [
    'map',
    `resources: [resource('hand', { cards: t.map(t.u8(), card, { max: 2, send: true }) })]`,
    'hand.cards',
  ],
  ['event', `events: [event('dealt', { card }, { send: true })]`, 'dealt.card'],
])('a sent %s with a part marked as unsent is refused, not leaked', async (_name, part, path) => {
  const loading = load(`const card = t.struct({ back: t.u8(), face: t.u8({ send: false }) });
    export default defineGame({ ${part} });`);
  await expect(loading).rejects.toThrow(new RegExp(`${path}.*face.*send: false`));
});

test('a rendering group past the inline slots still hides nodes', async () => {
  const fillers = Array.from(
    { length: 17 },
    (_, n) => `layerGroup('${guid(n + 1)}', { values: { a: '${guid(n + 50)}' } })`,
  );
  const game = await load(
    source('vec3', true).replace(
      'builder.group(looks)',
      `for (const each of [${fillers}]) builder.group(each); $&`,
    ),
  );
  const room = servedRoom(game);
  const client = room.join();
  room.step();
  room.world.set(client.player, view, { sees: { group: GROUP, values: [VALUES[1]] } });
  const crumbs = VALUES.map((value) =>
    room.world.spawn(room.kinds.crumb, {}, { layers: { [GROUP]: value } }),
  );
  room.step();
  expect(game.layout.rendering.slot).toBe(17);
  expect([...seenBy(client, 'crumb').keys()]).toEqual([crumbs[1]]);
});
