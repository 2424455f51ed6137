import { EXP_LIMIT, expm1, scaledExp } from './exponential.ts';
import { log, log1p } from './logarithm.ts';
import { sumError } from './rounding-error.ts';

/** Beyond this, x^2 + 1 and x^2 - 1 both round to x^2. */
const LARGE = 1e9;

/** e^x / 2 for x >= 0, which stays finite a little longer than e^x. */
function halfExp(x: number): number {
  return x <= EXP_LIMIT ? scaledExp(x, 0, -1) : x * Infinity;
}

export function sinh(value: number): number {
  const x = +value;
  if (Math.abs(x) < 1) {
    // The Taylor series, where the two exponentials would cancel.
    const z = x * x;
    const high = 1 / 6227020800 + z * (1 / 1307674368000 + z * (1 / 355687428096000));
    const middle = 1 / 5040 + z * (1 / 362880 + z * (1 / 39916800 + z * high));
    return x + x * z * (1 / 6 + z * (1 / 120 + z * middle));
  }
  const half = halfExp(Math.abs(x));
  return (x < 0 ? -1 : 1) * (half - 0.25 / half);
}

export function cosh(value: number): number {
  const half = halfExp(Math.abs(value));
  return half + 0.25 / half;
}

export function tanh(value: number): number {
  const x = +value;
  const magnitude = Math.abs(x);
  if (magnitude < 1e-9) return x;
  const sign = x < 0 ? -1 : 1;
  if (!(magnitude < 0.55)) return sign * (1 - 1 / (halfExp(2 * magnitude) + 0.5));
  const growth = expm1(2 * magnitude);
  const sum = growth + 2;
  const ratio = growth / sum;
  return sign * (ratio - (ratio * sumError(growth, 2, sum)) / sum);
}

export function asinh(value: number): number {
  const x = +value;
  if (x === 0) return x;
  const magnitude = Math.abs(x);
  const sign = x < 0 ? -1 : 1;
  if (magnitude > LARGE) return sign * (log(magnitude) + Math.LN2);
  const square = x * x;
  return sign * log1p(magnitude + square / (1 + Math.sqrt(1 + square)));
}

export function acosh(value: number): number {
  const x = +value;
  if (!(x >= 1)) return NaN;
  if (x > LARGE) return log(x) + Math.LN2;
  const excess = x - 1;
  return log1p(excess + Math.sqrt(2 * excess + excess * excess));
}

export function atanh(value: number): number {
  const x = +value;
  const magnitude = Math.abs(x);
  if (magnitude < 1e-9) return x;
  // 2x / (1 - x), arranged so that the larger term is exact while x is small.
  const twice = 2 * magnitude;
  const ratio = magnitude < 0.5 ? twice + (twice * magnitude) / (1 - magnitude) : twice / (1 - magnitude);
  return (x < 0 ? -0.5 : 0.5) * log1p(ratio);
}
