import { EXP_LIMIT, scaledExp } from './exponential.ts';
import { extendedLog, lastLog } from './logarithm.ts';
import { productError } from './rounding-error.ts';

function bigintPower(base: bigint, exponent: bigint): bigint {
  if (exponent < 0n)
    throw new RangeError(`pow: expected a BigInt exponent of 0 or more, received ${exponent}`);
  let result = 1n;
  let square = base;
  for (let remaining = exponent; remaining > 0n; remaining >>= 1n) {
    if (remaining & 1n) result *= square;
    if (remaining > 1n) square *= square;
  }
  return result;
}

/** x^y, for x >= +0 and y neither zero nor NaN. Precise enough that a representable result is exact. */
function unsignedPower(x: number, y: number): number {
  if (x === 0) return y > 0 ? 0 : Infinity;
  if (x === Infinity) return y > 0 ? Infinity : 0;
  if (x === 1) return Number.isFinite(y) ? 1 : NaN;
  if (y === 0.5) return Math.sqrt(x);
  extendedLog(x);
  const head = y * lastLog[0];
  if (Math.abs(head) > EXP_LIMIT) return head > 0 ? Infinity : 0;
  return scaledExp(head, productError(y, lastLog[0], head) + y * lastLog[1], 0);
}

function numberPower(x: number, y: number): number {
  if (y === 0) return 1;
  if (y === -1) return 1 / x;
  if (Number.isNaN(x) || Number.isNaN(y)) return NaN;
  if (x < 0 && x > -Infinity && Math.floor(y) !== y) return NaN;
  const magnitude = unsignedPower(Math.abs(x), y);
  const negative = x < 0 || Object.is(x, -0);
  return negative && Number.isInteger(y) && !Number.isInteger(y / 2) ? -magnitude : magnitude;
}

/** Also takes two BigInts, because bundling turns the exponent operator into this call whatever its operands. */
export function pow(base: number, exponent: number): number;
export function pow(base: bigint, exponent: bigint): bigint;
export function pow(base: number | bigint, exponent: number | bigint): number | bigint {
  if (typeof base === 'bigint' && typeof exponent === 'bigint') return bigintPower(base, exponent);
  // A lone BigInt throws a TypeError here, as it does with the operator.
  const x = +(base as number);
  const y = +(exponent as number);
  return y === 2 ? x * x : numberPower(x, y);
}
