import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../../src/client/index.ts';
import { serve } from '../../../src/host/index.ts';
import { defineGame, event, flow, system } from '../../../src/index.ts';
import { folderWith, gameWith, guid } from '../../support/folders.ts';
import { simulate } from '../../support/worlds.ts';

const [ARENA, PODIUM] = [guid(1), guid(2)];
const files = Object.fromEntries(
  [ARENA, PODIUM].map((id) => [`assets/${id}.json`, { id, type: 'scene', nodes: [{ kind: 'prop' }] }]),
);

const sourceOf = (play = '') => `
  const prop = kind('prop', {}, { max: 9 });
  const player = players({ input: { shout: t.enum(['', 'win', 'lose', 'again']) } });
  const book = resource('book', { played: t.u32(), always: t.u32(), log: t.list(t.string({ max: 20 }), { max: 99 }) });
  const options = resource('options', { round: t.u32({ default: 5 }) });
  const shouted = event('shouted', { word: t.string({ max: 9 }) });
  const score = system('score', { writes: { book }, run({ book }) { book.played++; } });
  const listen = system('listen', { each: player, serial: true, reads: { input: player.input }, writes: { book }, run({ input, book }, { queue }) {
    book.always++;
    if (input.shout[0]) queue.emit(shouted, { word: ['', 'win', 'lose', 'again'][input.shout[0]] });
  } });
  const noted = (name) => ({ enter: (world) => void world.resource(book).log.push('+' + name), exit: (world) => void world.resource(book).log.push('-' + name) });
  const on = (word, to) => ({ on: shouted, when: (_, event) => event.word === word, to });
  export default defineGame({
    kinds: [prop], players: player, resources: [book], options, events: [shouted], systems: [score, listen],
    flow: flow({
      lobby: { ...noted('lobby'), transitions: [{ when: (world) => world.count(player) > 0, to: 'match' }] },
      match: {
        ...noted('match'), scenes: ['${ARENA}'],
        after: { ticks: 100, to: 'lobby' },
        transitions: [{ when: (world) => world.count(player) === 0, to: 'lobby' }, on('again', 'match'), on('win', 'lobby')],
        states: {
          countdown: { ...noted('countdown'), after: { ticks: 3, to: 'play' } },
          play: { ...noted('play'), systems: [score], after: { ticks: (world) => world.resource(options).round, to: 'results' }, transitions: [on('win', 'results')], ${play} },
          results: { ...noted('results'), scenes: ['${PODIUM}', '${ARENA}'], transitions: [on('lose', 'countdown')] },
        },
      },
    }),
  });`;

async function open(play) {
  const simulation = await simulate(sourceOf(play), { files, check: true });
  const resources = () => simulation.dump().resources;
  let read = 0;
  return Object.assign(simulation, {
    resources,
    /** What was entered and left since the last call. */
    news() {
      const fresh = resources().book.log.slice(read);
      read += fresh.length;
      return fresh.join(' ');
    },
    shout(player, shout) {
      simulation.input(player, { shout });
      simulation.step();
      simulation.input(player, { shout: '' });
    },
  });
}

test('a room goes through nested states on conditions and timers, entering outside in and leaving inside out', async () => {
  const room = await open();
  room.step(2);
  expect([room.news(), room.resources().flow.endsAt]).toEqual(['+lobby', 0]);
  const player = room.join();
  room.step();
  expect([room.news(), room.resources().flow]).toMatchObject([
    '-lobby +match +countdown',
    { state: 'countdown', endsAt: 6 },
  ]);
  room.step(2);
  expect(room.news()).toBe('');
  room.step();
  expect([room.news(), room.resources().flow.endsAt]).toEqual(['-countdown +play', 11]);
  room.step(5);
  expect([room.news(), room.resources().flow.endsAt]).toEqual(['-play +results', 103]);
  room.leave(player);
  room.step();
  expect(room.news()).toBe('-results -match +lobby');
});

test("a state's systems run for exactly its ticks, and the others always", async () => {
  const room = await open();
  room.join();
  room.step(20);
  expect(room.resources().book).toMatchObject({ played: 5, always: 20 });
});

test("an event moves the flow in its own tick, and the inner state's transition wins", async () => {
  const room = await open();
  const player = room.join();
  room.step(5);
  room.news();
  room.shout(player, 'lose');
  expect(room.news()).toBe('');
  room.shout(player, 'win');
  expect(room.news()).toBe('-play +results');
  room.shout(player, 'win');
  expect(room.news()).toBe('-results -match +lobby');
});

test('scenes are loaded while a state that names them is active, and afresh when it is entered again', async () => {
  const room = await open();
  const player = room.join();
  const props = () => room.dump().nodes.map(({ handle }) => handle);
  room.step(10);
  const [arena] = props();
  expect(room.world.scenes()).toEqual([ARENA, PODIUM]);
  room.shout(player, 'lose');
  expect([room.world.scenes(), props()]).toEqual([[ARENA], [arena]]);
  room.news();
  room.shout(player, 'again');
  expect([room.news(), room.world.scenes(), room.world.isAlive(arena)]).toEqual([
    '-countdown -match +match +countdown',
    [ARENA],
    false,
  ]);
  room.leave(player);
  room.step();
  expect(props()).toEqual([]);
});

test('the state and its timers are in the room, so a fork and a save go on from them', async () => {
  const room = await open();
  room.join();
  room.step(6);
  const [fork, loaded] = [room.fork(), await open()];
  loaded.load(room.save());
  for (const each of [room, fork, loaded]) each.step(4);
  expect([fork.hash, loaded.resources()]).toEqual([room.hash, room.resources()]);
  expect(room.resources().flow.state).toBe('results');
});

const flowOf = (states, rest = '') =>
  simulate(
    `const prop = kind('prop', {}, { max: 9 });
    const ping = event('ping', {});
    const book = resource('book', { heardAt: t.list(t.u32(), { max: 9 }), entries: t.u32() });
    const enter = (world) => void world.resource(book).entries++;
    const hear = system('hear', { reads: { ping }, writes: { book }, run({ ping, book }, { tick }) { if (ping.length) book.heardAt.push(tick); } });
    const states = ${states};
    export default defineGame({ kinds: [prop], events: [ping], resources: [book], systems: [hear], flow: states && flow(states), ${rest} });`,
    { files },
  );
const statesOf = (room, ticks) =>
  Array.from({ length: ticks }, () => {
    room.step();
    return room.dump().resources.flow.state;
  });

test("a state's conditions draw different random numbers", async () => {
  const toss = (to) => `{ to: '${to}', when: (world) => world.random.chance(0.5) }`;
  const back = "{ after: { ticks: 1, to: 'a' } }";
  const room = await flowOf(`{ a: { transitions: [${toss('x')}, ${toss('y')}] }, x: ${back}, y: ${back} }`);
  expect(new Set(statesOf(room, 100))).toEqual(new Set(['a', 'x', 'y']));
});

test('an event from onStart or an action is heard in the next tick, once, by systems and transitions', async () => {
  const room = await flowOf(
    `{ a: { transitions: [{ on: ping, to: 'b' }] }, b: { after: { ticks: 2, to: 'c' }, transitions: [{ on: ping, to: 'a' }] },
       c: { enter: (world) => world.emit(ping, {}), transitions: [{ on: ping, to: 'd' }] }, d: { transitions: [{ on: ping, to: 'a' }] } }`,
    'onStart: (world) => world.emit(ping, {})',
  );
  expect(statesOf(room, 6).join('')).toBe('bbcddd');
  expect(room.dump().resources.book.heardAt).toEqual([1, 4]);
});

test("a scene that a state shares with one inside it is still there for the outer one's exit", async () => {
  const room = await flowOf(
    `{ a: { scenes: ['${ARENA}'], exit: (world) => void (world.resource(book).entries = world.count(prop)),
            states: { b: { scenes: ['${ARENA}'], after: { ticks: 1, to: 'c' } } } }, c: {} }`,
  );
  room.step();
  expect([room.dump().resources.book.entries, room.world.scenes()]).toEqual([1, []]);
});

const lobby = `lobby: { enter, scenes: ['${PODIUM}'], after: { ticks: 1, to: 'play' } }`;
const saved = `{ ${lobby}, play: { scenes: ['${ARENA}'], after: { ticks: 50, to: 'lobby' } } }`;

test.each([
  ['nothing', saved, saved, ['play', 51, [ARENA], 1]],
  ['a timer less', saved, `{ ${lobby}, play: { enter, scenes: ['${ARENA}'] } }`, ['play', 0, [ARENA], 1]],
  ['another scene', saved, saved.replace(ARENA, PODIUM), ['play', 51, [PODIUM], 1]],
  [
    'inner states',
    saved,
    `{ ${lobby}, play: { states: { half: { enter, after: { ticks: 9, to: 'lobby' } } } } }`,
    ['half', 14, [], 2],
  ],
  ['no such state', saved, `{ lobby: { enter, scenes: ['${PODIUM}'] } }`, ['lobby', 0, [PODIUM], 2]],
  ['a flow at all', 'undefined', `{ lobby: { enter, scenes: ['${PODIUM}'] } }`, ['lobby', 0, [PODIUM], 1]],
])('a save goes on soundly when what has changed is %s', async (_, before, after, expected) => {
  const [old, room] = await Promise.all([flowOf(before), flowOf(after)]);
  old.step(5);
  room.load(old.save());
  room.step();
  const { flow, book } = room.dump().resources;
  expect([flow.state, flow.endsAt, room.world.scenes(), book.entries]).toEqual(expected);
});

test('colliders are not indexed while the flow has all their readers off', async () => {
  const room = await simulate(`
    const position = component('position', t.vec3());
    const ball = kind('ball', { position }, { max: 1 });
    const spoil = system('spoil', { each: ball, writes: { position }, run({ position }) { position.x[0] = Infinity; } });
    const touch = contacts(colliders({ kinds: [ball], position }));
    export default defineGame({ kinds: [ball], systems: [spoil, touch], onStart: (world) => void world.spawn(ball),
      flow: flow({ lobby: { after: { ticks: 3, to: 'play' } }, play: { systems: [touch] } }) });`);
  expect(() => room.step(9)).toThrow('failed at tick 4');
});

test('a system may not write the flow', async () => {
  const source = `const rounds = flow({ a: {} });
    export default defineGame({ flow: rounds, systems: [system('jump', { writes: { now: rounds.resource }, run() {} })] });`;
  await expect(simulate(source)).rejects.toThrow('system "jump" writes the flow');
});

test.each([
  ["enter() { throw new Error('oops'); }", 'the enter of the state "play" failed at tick 4: oops'],
  [
    "after: { ticks: () => 0.5, to: 'lobby' }",
    'the timer of the state "play" failed at tick 4: its after.ticks: expected an integer',
  ],
  [
    "transitions: [{ when: () => Date.now(), to: 'lobby' }]",
    'the transition of the state "play" failed at tick 5: Date.now',
  ],
])('a failure names the state: %s', async (play, message) => {
  const room = await open(play);
  room.join();
  expect(() => room.step(9)).toThrow(message);
});

test('clients see the current state, and when it ends', async () => {
  const server = await serve(gameWith(sourceOf(), files), { port: 0, data: folderWith(), workers: 1 });
  onTestFinished(() => server.close());
  const room = await connect(server.url, server.manifest);
  const seen = new Map();
  await new Promise((resolve) =>
    room.onTick(() => seen.set(room.resources.flow.state, room.resources.flow).has('results') && resolve()),
  );
  const start = seen.get('countdown').endsAt;
  expect([...seen.values()]).toEqual([
    { state: 'countdown', endsAt: start },
    { state: 'play', endsAt: start + 5 },
    { state: 'results', endsAt: start + 97 },
  ]);
});

test('a scene that is not in the assets is refused as the game loads', async () => {
  await expect(simulate(sourceOf(`scenes: ['${guid(9)}']`), { files })).rejects.toThrow(
    /the state "play".*expected the GUID of a scene in assets/,
  );
});

test.each([
  [() => flow({}), 'flow(): expected an object of at least one state'],
  [() => flow({ a: { states: { a: {} } } }), 'two states are named "a"'],
  [() => flow({ a: { after: { ticks: 1, to: 'b' } } }), 'the state "a" to: expected one of {a}, got "b"'],
  [
    () => flow({ a: { after: { ticks: 0, to: 'a' } } }),
    'the state "a" after.ticks: expected an integer from 1',
  ],
  [
    () => flow({ a: { transitions: [{ to: 'a' }] } }),
    'the state "a" transition when: expected a function, got undefined',
  ],
  [() => flow({ a: { onEnter() {} } }), 'the state "a": no such option as "onEnter"'],
  [
    () => defineGame({ flow: flow({ a: { systems: [system('lost', { run() {} })] } }) }),
    `the state "a" uses the system "lost", which is not in defineGame()'s systems`,
  ],
  [
    () => defineGame({ flow: flow({ a: { transitions: [{ on: event('lost', {}), to: 'a' }] } }) }),
    'uses the event "lost"',
  ],
])('a mistake is named: %#', (define, message) => {
  expect(define).toThrow(message);
});
