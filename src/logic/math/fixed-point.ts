// Constants and tables are derived at load in BigInt fixed point, which is exact on every engine.
import { powerOfTwo } from './binary-exponent.ts';

export const FRACTION_BITS = 192n;
export const ONE = 1n << FRACTION_BITS;

/** Sums t + sign * t^3/3 + t^5/5 + sign * t^7/7 ..., for t = numerator / denominator well below 1. */
function oddSeries(numerator: bigint, denominator: bigint, sign: bigint, one: bigint): bigint {
  const ratioAbove = sign * numerator * numerator;
  const ratioBelow = denominator * denominator;
  let power = (one * numerator) / denominator;
  let sum = 0n;
  for (let degree = 1n; power !== 0n; degree += 2n) {
    sum += power / degree;
    power = (power * ratioAbove) / ratioBelow;
  }
  return sum;
}

export function fixedAtan(numerator: bigint, denominator: bigint, one: bigint = ONE): bigint {
  return oddSeries(numerator, denominator, -1n, one);
}

export function fixedLog(numerator: bigint, denominator: bigint): bigint {
  return 2n * oddSeries(numerator - denominator, numerator + denominator, 1n, ONE);
}

export function fixedExp(x: bigint): bigint {
  let term = ONE;
  let sum = 0n;
  for (let degree = 1n; term !== 0n; degree++) {
    sum += term;
    term = (term * x) / (degree * ONE);
  }
  return sum;
}

/** π/2 by Machin's formula, in units of 1 / one. */
export function fixedHalfPi(one: bigint): bigint {
  return 8n * fixedAtan(1n, 5n, one) - 2n * fixedAtan(1n, 239n, one);
}

export const FIXED_HALF_PI = fixedHalfPi(ONE);
export const FIXED_LN2 = fixedLog(2n, 1n);

/** Cuts a value into doubles that sum to it: one ending at each given binary place, then the rounded rest. */
export function split(value: bigint, ...places: number[]): number[] {
  const unit = powerOfTwo(-Number(FRACTION_BITS));
  const pieces: number[] = [];
  let rest = value;
  for (const place of places) {
    const step = ONE >> BigInt(place);
    const piece = ((rest + step / 2n) >> (FRACTION_BITS - BigInt(place))) * step;
    pieces.push(Number(piece) * unit);
    rest -= piece;
  }
  pieces.push(Number(rest) * unit);
  return pieces;
}

/** Heads at even indices, ending at the given binary place, each followed by its tail. */
export function tabulate(length: number, place: number, entry: (index: bigint) => bigint): Float64Array {
  const table = new Float64Array(2 * length);
  for (let index = 0; index < length; index++) table.set(split(entry(BigInt(index)), place), 2 * index);
  return table;
}
