import { expect, test } from 'vitest';
import { decodeChecked, encodeChecked } from '../../protocol/value-codec.ts';
import { Bot } from '../../src/system/bot.ts';
import { load } from '../support/served-room.ts';

test("without a bot function, inputs of every type are valid, varied and the seed's own", async () => {
  const game = await load(`export default defineGame({ players: players({ input: {
    narrow: t.f32({ min: 0.1, max: 0.2 }), wide: t.f64(), high: t.u32({ min: 4e9 }), small: t.i8(), flag: t.bool(),
    mood: t.enum(['a', 'b']), node: t.node(), text: t.string({ max: 2 }), list: t.list(t.vec2(), { max: 2 }),
    map: t.map(t.u8(), t.bool(), { max: 1 }),
  } }) });`);
  const { field } = game.definition.players.input;
  const play = (seed, seat) => {
    const bot = new Bot(game, seed, seat);
    const inputs = Array.from({ length: 500 }, (_, tick) => bot.think(tick)).filter(Boolean);
    return inputs.map((input) => decodeChecked(field, encodeChecked(field, input, 'input'), 'input'));
  };
  expect(new Set(play(1, 0).map(({ wide }) => wide)).size).toBeGreaterThan(20);
  expect(play(1, 0)).toEqual(play(1, 0));
  expect(play(1, 0)).not.toEqual(play(1, 1));
  expect(play(1, 0)).not.toEqual(play(2, 0));
});

test("a bot's wrong input is named with its tick", async () => {
  const game = await load(
    `export default defineGame({ players: players({ input: { a: t.u8() } }), bot: () => ({ a: -1 }) });`,
  );
  expect(() => new Bot(game, 0, 0).think(3)).toThrow(/bot failed at tick 3: .*input\.a: expected an integer/);
});
