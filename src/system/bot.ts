import { ShoalError } from '../../protocol/errors.ts';
import { type Field, isFloat, mapValues } from '../../protocol/field.ts';
import { applyPatch, checkValue, defaultOf } from '../../protocol/value-check.ts';
import { random, streamOf } from '../data/random.ts';
import { explainError } from './loading/explain-error.ts';
import type { LoadedGame } from './loading/game-build.ts';

const STREAM = streamOf('bot');
/** People hold an input for a while, so a random bot does too. */
const CHANGES_A_TICK = 0.1;
/** Keeps a random number of an unbounded field to what a game might expect. */
const WIDEST_RANGE = 1000;
const MOST_ELEMENTS = 8;

/** Makes one player's inputs, by the game's `bot` function or else at random. They follow from the seed. */
export class Bot {
  private readonly game: LoadedGame;
  private readonly field: Field;
  private readonly seed: number;
  private readonly seat: number;
  private input: unknown;

  constructor(game: LoadedGame, seed: number, seat: number) {
    this.game = game;
    this.field = game.definition.players.input.field;
    this.seed = seed;
    this.seat = seat;
    this.input = defaultOf(this.field);
  }

  /** The whole new input, or undefined if it stays. */
  think(tick: number): unknown {
    const { field, seat, input, game } = this;
    random.key(this.seed, tick, STREAM, seat);
    try {
      const { bot } = game.definition;
      const change = bot
        ? bot({ tick, seat, random, input })
        : random.chance(CHANGES_A_TICK)
          ? randomValue(field)
          : undefined;
      if (change === undefined) return undefined;
      checkValue(field, change, 'input');
      this.input = applyPatch(field, input, change);
      return this.input;
    } catch (error) {
      throw new ShoalError(`bot failed at tick ${tick}: ${explainError(error, game.build)}`);
    }
  }
}

/** A valid value of any field. */
function randomValue(field: Field): unknown {
  const several = <T>(max: number, make: () => T): T[] =>
    Array.from({ length: random.integer(0, Math.min(max, MOST_ELEMENTS)) }, make);
  switch (field.type) {
    case 'number': {
      const min = Math.max(field.min, field.default - WIDEST_RANGE);
      const max = Math.min(field.max, field.default + WIDEST_RANGE);
      return isFloat(field) ? random.range(min, max) : random.integer(min, max);
    }
    case 'bool':
      return random.chance(0.5);
    case 'enum':
      return random.pick(field.values);
    case 'string':
      return several(field.max, () => random.integer(10, 35).toString(36)).join('');
    case 'list':
      return several(field.max, () => randomValue(field.of));
    case 'map':
      return new Map(several(field.max, () => [randomValue(field.key), randomValue(field.of)] as const));
    case 'struct':
      return mapValues(field.fields, randomValue);
    default:
      return defaultOf(field);
  }
}
