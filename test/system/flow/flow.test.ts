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
    'expected the GUID of a scene in assets/',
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
