import { lastAngle, reduceAngle } from './angle-reduction.ts';
import { productError } from './rounding-error.ts';

/** sin(r + tail) - r by its Taylor series, for |r| up to about π/4. */
function sineRest(r: number, tail: number): number {
  const z = r * r;
  const z2 = z * z;
  const low = 1 / 120 - z * (1 / 5040) + z2 * (1 / 362880 - z * (1 / 39916800));
  const high = 1 / 6227020800 - z * (1 / 1307674368000) + z2 * (1 / 355687428096000);
  return tail * (1 - z * (1 / 2) + z2 * (1 / 24)) + r * z * (z * (low + z2 * z2 * high) - 1 / 6);
}

/** cos(r + tail) - head by its Taylor series, where head is the rounded 1 - r^2/2. */
function cosineRest(r: number, tail: number, head: number): number {
  const z = r * r;
  const z2 = z * z;
  const low = 1 / 24 - z * (1 / 720) + z2 * (1 / 40320 - z * (1 / 3628800));
  const high = 1 / 479001600 - z * (1 / 87178291200) + z2 * (1 / 20922789888000);
  return 1 - head - 0.5 * z + (z2 * (low + z2 * z2 * high) - tail * r * (1 - z * (1 / 6)));
}

/** The sine of `lastAngle` plus some quarter turns. */
function sineAfter(turns: number): number {
  const r = lastAngle[0];
  const sign = 1 - (turns & 2);
  if ((turns & 1) === 0) return sign * (r + sineRest(r, lastAngle[1]));
  const head = 1 - 0.5 * (r * r);
  return sign * (head + cosineRest(r, lastAngle[1], head));
}

/** (top + topRest) / (bottom + bottomRest), rounded about once. Each rest is smaller than its partner. */
function divide(top: number, topRest: number, bottom: number, bottomRest: number): number {
  const divisor = bottom + bottomRest;
  const quotient = (top + topRest) / divisor;
  const product = quotient * divisor;
  const remainder = top - product + topRest - productError(quotient, divisor, product);
  return quotient + (remainder - quotient * (bottom - divisor + bottomRest)) / divisor;
}

export function sin(value: number): number {
  const x = +value;
  if (x === 0) return x;
  return Number.isFinite(x) ? sineAfter(reduceAngle(x)) : NaN;
}

export function cos(value: number): number {
  const x = +value;
  return Number.isFinite(x) ? sineAfter(reduceAngle(x) + 1) : NaN;
}

export function tan(value: number): number {
  const x = +value;
  if (Math.abs(x) < 1e-9) return x;
  if (!Number.isFinite(x)) return NaN;
  const turns = reduceAngle(x);
  const r = lastAngle[0];
  const sineTail = sineRest(r, lastAngle[1]);
  const square = r * r;
  const cosineHead = 1 - 0.5 * square;
  const cosineTail = cosineRest(r, lastAngle[1], cosineHead) - 0.5 * productError(r, r, square);
  if ((turns & 1) === 0) return divide(r, sineTail, cosineHead, cosineTail);
  return -divide(cosineHead, cosineTail, r, sineTail);
}
