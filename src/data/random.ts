import { misuse } from '../../protocol/errors.ts';

const TWO_TO_32 = 0x1_0000_0000;
const WARM_UP_DRAWS = 12;

/** Seeded random numbers. `Math.random()` in a game is `next()`. */
export interface Random {
  /** From 0 up to, but not including, 1. */
  next(): number;
  /** From `min` up to `max`. */
  range(min: number, max: number): number;
  /** From `min` to `max`, both included. */
  integer(min: number, max: number): number;
  chance(probability: number): boolean;
  pick<T>(items: readonly T[]): T;
  /** A unit vector, uniform over the sphere. */
  direction(): { x: number; y: number; z: number };
}

/** A stream's number, from the name of the system or hook that draws from it (FNV-1a). */
export function streamOf(name: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++)
    hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  return hash;
}

/** The sfc32 generator. It is keyed afresh for each piece of work, so none of it has to be saved. */
export class Generator implements Random {
  private readonly words = new Int32Array(4);
  private isWarm = false;

  key(seed: number, tick: number, stream: number, chunk: number): void {
    const { words } = this;
    words[0] = seed;
    words[1] = stream ^ Math.imul(seed / TWO_TO_32, 0x9e3779b1);
    words[2] = tick;
    words[3] = Math.imul(chunk, 0x85ebca6b);
    this.isWarm = false;
  }

  next(): number {
    // Most chunks never draw, so the key is mixed on first use.
    if (!this.isWarm) {
      for (let draw = 0; draw < WARM_UP_DRAWS; draw++) this.step();
      this.isWarm = true;
    }
    return (this.step() >>> 0) / TWO_TO_32;
  }

  range(min: number, max: number): number {
    return min + this.next() * (max - min);
  }

  integer(min: number, max: number): number {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<T>(items: readonly T[]): T {
    if (items.length === 0) throw misuse('random.pick()', 'at least one item', items);
    return items[this.integer(0, items.length - 1)];
  }

  direction(): { x: number; y: number; z: number } {
    for (;;) {
      const u = this.range(-1, 1);
      const v = this.range(-1, 1);
      const squared = u * u + v * v;
      if (squared >= 1) continue;
      const scale = 2 * Math.sqrt(1 - squared);
      return { x: u * scale, y: v * scale, z: 1 - 2 * squared };
    }
  }

  private step(): number {
    const { words } = this;
    const b = words[1];
    const c = words[2];
    const result = (words[0] + b + words[3]++) | 0;
    words[0] = b ^ (b >>> 9);
    words[1] = c + (c << 3);
    words[2] = ((c << 21) | (c >>> 11)) + result;
    return result;
  }
}

/** The one generator of this thread. Whatever runs game code keys it first. */
export const random = new Generator();
