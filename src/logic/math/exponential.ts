import { powerOfTwo, scale } from './binary-exponent.ts';
import { FIXED_LN2, fixedExp, split, tabulate } from './fixed-point.ts';
import { sumError } from './rounding-error.ts';

// e^x = 2^(steps / 64) * e^r, where steps is an integer and |r| <= ln(2) / 128.
const STEP_BITS = 6;
const STEPS = 1 << STEP_BITS;
const STEPS_PER_UNIT = STEPS * Math.LOG2E;
// The head is short enough for its product with any count of steps to be exact.
const [STEP_HEAD, STEP_TAIL] = split(FIXED_LN2 / BigInt(STEPS), 40);
const stepPowers = tabulate(STEPS, 52, (step) => fixedExp((FIXED_LN2 * step) / BigInt(STEPS)));

/** Beyond this magnitude, e^x is sure to overflow or underflow. */
export const EXP_LIMIT = 750;

/** e^r - 1 by its Taylor series, for r no larger than half a step. */
function growth(r: number): number {
  const z = r * r;
  return r + z * (1 / 2 + r * (1 / 6) + z * (1 / 24 + r * (1 / 120) + z * (1 / 720)));
}

/** e^(head + tail) * 2^shift, for |head| <= EXP_LIMIT. The shift comes before any overflow. */
export function scaledExp(head: number, tail: number, shift: number): number {
  const steps = Math.floor(head * STEPS_PER_UNIT + 0.5) | 0;
  const r = head - steps * STEP_HEAD + (tail - steps * STEP_TAIL);
  const index = 2 * (steps & (STEPS - 1));
  const power = stepPowers[index];
  return scale(power + (stepPowers[index + 1] + power * growth(r)), (steps >> STEP_BITS) + shift);
}

export function exp(value: number): number {
  const x = +value;
  if (Math.abs(x) <= EXP_LIMIT) return scaledExp(x, 0, 0);
  return x < 0 ? 0 : x * Infinity;
}

/** e^x - 1 by its Taylor series, for |x| < 1/4. */
function expm1NearZero(x: number): number {
  const z = x * x;
  const first = 1 / 6 + x * (1 / 24) + z * (1 / 120 + x * (1 / 720));
  const second = 1 / 5040 + x * (1 / 40320) + z * (1 / 362880 + x * (1 / 3628800));
  const third = 1 / 39916800 + x * (1 / 479001600) + z * (1 / 6227020800);
  return x + (z * (1 / 2) + z * x * (first + z * z * (second + z * z * third)));
}

export function expm1(value: number): number {
  const x = +value;
  if (Math.abs(x) < 0.25) return x === 0 ? x : expm1NearZero(x);
  // Out here one of the two terms is lost in the rounding of the other.
  if (!(Math.abs(x) < 50)) return exp(x) - 1;
  const steps = Math.floor(x * STEPS_PER_UNIT + 0.5) | 0;
  const r = x - steps * STEP_HEAD - steps * STEP_TAIL;
  const index = 2 * (steps & (STEPS - 1));
  const factor = powerOfTwo(steps >> STEP_BITS);
  const power = factor * stepPowers[index];
  const head = power - 1;
  return head + (sumError(power, -1, head) + factor * stepPowers[index + 1] + power * growth(r));
}
