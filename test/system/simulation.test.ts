import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createSimulation, MismatchError } from '../../src/index.ts';
import game, { bag, hero, seats } from '../fixtures/market/game.ts';
import { gameWith } from '../support/folders.ts';
import { nodesOf } from '../support/worlds.ts';

const market = new URL('../fixtures/market/', import.meta.url);
const open = (settings) => createSimulation(market, settings);

describe('players', () => {
  test('a player exists from the step after joining, under the handle that join gave', async () => {
    const simulation = await open();
    const player = simulation.join();
    expect(simulation.world.isAlive(player)).toBe(false);
    simulation.step();
    expect(nodesOf(simulation)).toMatchObject([{ owner: player }]);
    expect(simulation.dump().players).toHaveLength(1);
  });

  test('an input holds until it is changed, a field at a time', async () => {
    const simulation = await open();
    const player = simulation.join();
    simulation.input(player, { walk: { x: 1 } });
    simulation.step(3);
    simulation.input(player, { buy: 'rope' });
    simulation.step(2);
    const [node] = simulation.world.nodes(hero);
    expect(simulation.world.get(player, seats.input)).toEqual({ walk: { x: 1, y: 0 }, buy: 'rope' });
    expect(nodesOf(simulation)[0].position.x).toBe(5);
    expect(simulation.world.get(node, bag)).toEqual(new Map([['rope', 2]]));
    expect(() => simulation.input(player, { walk: { x: 2 } })).toThrow(
      'input.walk.x: expected a number from -1 to 1, got 2',
    );
  });

  test("a player who leaves takes its nodes along, and the seat's next player inherits nothing", async () => {
    const simulation = await open();
    const [first, second] = [simulation.join(), simulation.join()];
    simulation.input(first, { walk: { x: 1 } });
    simulation.step();
    simulation.leave(first);
    const third = simulation.join();
    simulation.step();
    expect(third).not.toBe(first);
    expect(nodesOf(simulation)).toMatchObject([{ owner: second }, { owner: third, position: { x: 0 } }]);
    expect(simulation.dump().resources.ledger.goodbyes).toBe(1);
    expect(() => simulation.input(first, {})).toThrow('expected a player who has joined and not left');
  });

  test('seats run out', async () => {
    const simulation = await open();
    for (let seat = 0; seat < game.players.max; seat++) simulation.join();
    expect(() => simulation.join()).toThrow('all 4 seats are taken');
  });
});

test('options are checked, and reach the game with their defaults', async () => {
  expect((await open({ options: { speed: 3 } })).dump().resources.options).toEqual({
    speed: 3,
    title: 'market',
  });
  await expect(open({ options: { speed: 99 } })).rejects.toThrow(
    'options.speed: expected a number from 0 to 10, got 99',
  );
  await expect(open({ options: { sped: 1 } })).rejects.toThrow(
    'options.sped: no such field; expected one of {speed, title}',
  );
  await expect(open({ seed: -1 })).rejects.toThrow('the seed: expected an integer from 0');
});

describe('snapshots', () => {
  const actions = fc.array(fc.tuple(fc.constantFrom('join', 'leave', 'buy', 'buy', 'wait'), fc.nat(9)), {
    maxLength: 25,
    size: 'max',
  });

  function play(simulation, list) {
    return list.map(([action, pick]) => {
      const seated = simulation.world.nodes(seats);
      const player = seated[pick % seated.length];
      if (action === 'join' && seated.length < 4) simulation.join();
      if (action === 'leave' && player) simulation.leave(player);
      if (action === 'buy' && player)
        simulation.input(player, { buy: ['', 'rope', 'lamp', 'axe'][pick % 4] });
      simulation.step();
      return simulation.hash;
    });
  }

  test('a restored room, and a fork, go on exactly as the original did, whatever happened in between', async () => {
    const original = await open({ seed: 5 });
    const empty = original.snapshot();
    fc.assert(
      fc.property(actions, actions, actions, (before, after, detour) => {
        original.restore(empty);
        play(original, before);
        const snapshot = original.snapshot();
        const fork = original.fork();
        const expected = play(original, after);
        play(original, detour);
        original.restore(snapshot);
        expect(original.snapshot()).toEqual(snapshot);
        expect([play(original, after), play(fork, after)]).toEqual([expected, expected]);
      }),
      { seed: 9, numRuns: 25 },
    );
  });

  test('it covers used bytes only', async () => {
    expect((await open()).snapshot().length).toBeLessThan(2000);
  });

  test('a damaged one is refused, and the room stays as it was', async () => {
    const simulation = await open();
    const snapshot = simulation.snapshot();
    play(simulation, [
      ['join', 0],
      ['buy', 1],
    ]);
    const { hash } = simulation;
    for (let at = 0; at < snapshot.length; at++) {
      expect(() => simulation.restore(snapshot.with(at, snapshot[at] ^ 1))).toThrow(/snapshot/);
      expect(() => simulation.restore(snapshot.subarray(0, at))).toThrow(/snapshot|ends too soon/);
    }
    expect(simulation.hash).toBe(hash);
  });

  test('one from another schema is refused with both fingerprints', async () => {
    const other = await createSimulation(gameWith('export default defineGame({});'));
    const simulation = await open();
    expect(() => simulation.restore(other.snapshot())).toThrow(MismatchError);
    expect(() => simulation.restore(other.snapshot())).toThrow(
      /its schema: +v1:\w{64}\n +the game's schema: v1:\w{64}/,
    );
  });

  test('restoring gets a failed room going again', async () => {
    const simulation = await open();
    const snapshot = simulation.snapshot();
    simulation.input(simulation.join(), { buy: 'curse' });
    expect(() => simulation.step()).toThrow('cursed');
    simulation.restore(snapshot);
    simulation.step();
    expect(simulation.tick).toBe(1);
  });

  test('a stored snapshot of format 1 opens whole', async () => {
    const simulation = await open();
    simulation.restore(readFileSync(new URL('version-1.snapshot', market)));
    expect(simulation.tick).toBe(3);
    expect(nodesOf(simulation)).toMatchObject([{ position: { x: 3, y: 0 }, bag: new Map([['rope', 3]]) }]);
    simulation.step();
    expect(nodesOf(simulation)[0].position.x).toBe(4);
  });
});
