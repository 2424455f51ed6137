import { FIXED_HALF_PI, fixedAtan, split, tabulate } from './fixed-point.ts';
import { productError } from './rounding-error.ts';

// Heads end at this place so that their sums and differences are exact.
const HEAD_PLACE = 48;
const [HALF_PI_HEAD, HALF_PI_TAIL] = split(FIXED_HALF_PI, HEAD_PLACE);

const STEPS = 128;
const anchorAngles = tabulateAnchors();

/** atan(step / STEPS) for each step, summed from differences, whose series converge far faster. */
function tabulateAnchors(): Float64Array {
  const steps = BigInt(STEPS);
  let angle = 0n;
  return tabulate(STEPS + 1, HEAD_PLACE, (step) => {
    if (step > 0n) angle += fixedAtan(steps, steps * steps + step * (step - 1n));
    return angle;
  });
}

/** turns * π/2 + sign * atan(ratio + tail), for a ratio from 0 to 1. */
function turnedAtan(turns: number, sign: number, ratio: number, tail: number): number {
  // Small ratios take no anchor: the rounding of r would be too large a part of the result.
  const step = ratio < 1 / 16 ? 0 : Math.floor(ratio * STEPS + 0.5) | 0;
  const anchor = step / STEPS;
  const r = (ratio - anchor) / (1 + ratio * anchor);
  const z = r * r;
  const series = z * (1 / 5 - z * (1 / 7) + z * z * (1 / 9 - z * (1 / 11) + z * z * (1 / 13))) - 1 / 3;
  const rest = anchorAngles[2 * step + 1] + tail / (1 + ratio * ratio) + r * z * series;
  return (
    turns * HALF_PI_HEAD + sign * anchorAngles[2 * step] + (sign * r + (turns * HALF_PI_TAIL + sign * rest))
  );
}

/** What rounding took from ratio = small / large, for 0 <= small <= large. */
function ratioTail(small: number, large: number, ratio: number): number {
  // The arctangent of so small a ratio rounds as the ratio itself does.
  if (ratio < 1e-20) return 0;
  // 2^-200 and 2^200 keep the product's error clear of overflow and underflow.
  const factor = large > 1 ? 6.223015277861142e-61 : 1.6069380442589903e60;
  const divisor = large * factor;
  const product = ratio * divisor;
  return (small * factor - product - productError(ratio, divisor, product)) / divisor;
}

export function atan(value: number): number {
  const x = +value;
  if (x === 0 || Number.isNaN(x)) return x;
  const magnitude = Math.abs(x);
  const sign = x < 0 ? -1 : 1;
  if (magnitude <= 1) return sign * turnedAtan(0, 1, magnitude, 0);
  const ratio = 1 / magnitude;
  return sign * turnedAtan(1, -1, ratio, ratioTail(1, magnitude, ratio));
}

export function atan2(rise: number, run: number): number {
  const y = +rise;
  const x = +run;
  if (Number.isNaN(x) || Number.isNaN(y)) return NaN;
  const steep = Math.abs(y) > Math.abs(x);
  const small = Math.abs(steep ? x : y);
  const large = Math.abs(steep ? y : x);
  let ratio = large === 0 ? 0 : 1;
  let tail = 0;
  if (small !== large) {
    ratio = small / large;
    tail = ratioTail(small, large, ratio);
  }
  const leftward = x < 0 || Object.is(x, -0);
  const levelTurns = leftward ? 2 : 0;
  const angle = turnedAtan(steep ? 1 : levelTurns, steep === leftward ? 1 : -1, ratio, tail);
  return y < 0 || Object.is(y, -0) ? -angle : angle;
}

/** asin(x) / x - 1 for z = x^2 <= 1/4: the Taylor series, cut to 13 terms by Chebyshev economisation. */
function arcsineExcess(z: number): number {
  const z2 = z * z;
  const z4 = z2 * z2;
  const first =
    0.0749999999999834 + z * 0.04464285714653523 + z2 * (0.03038194412500875 + z * 0.022372173467043486);
  const second =
    0.017352380709839098 + z * 0.01397138708310213 + z2 * (0.011477517005507167 + z * 0.01033337215296726);
  const third =
    0.005413184483715509 + z * 0.01751883397953867 + z2 * (-0.015032162599250314 + z * 0.028878362746452394);
  return z * (0.16666666666666669 + z * (first + z4 * (second + z4 * third)));
}

/** turns * π/2 + sign * acos(x) for x >= 1/2, from acos(x) = 2 asin(sqrt((1 - x) / 2)). NaN beyond 1. */
function turnedAcos(turns: number, sign: number, x: number): number {
  const z = 0.5 * (1 - x);
  const root = Math.sqrt(z);
  // With only 24 bits in the head, its square is exact.
  const head = Math.fround(root);
  const tail = z === 0 ? 0 : (z - head * head) / (root + head);
  const rest = tail + root * arcsineExcess(z);
  return turns * HALF_PI_HEAD + 2 * sign * head + (turns * HALF_PI_TAIL + 2 * sign * rest);
}

export function asin(value: number): number {
  const x = +value;
  if (Math.abs(x) <= 0.5) return x + x * arcsineExcess(x * x);
  return (x < 0 ? -1 : 1) * turnedAcos(1, -1, Math.abs(x));
}

export function acos(value: number): number {
  const x = +value;
  if (!(Math.abs(x) <= 0.5)) return x < 0 ? turnedAcos(2, -1, -x) : turnedAcos(0, 1, x);
  const head = HALF_PI_HEAD - x;
  return head + (HALF_PI_HEAD - head - x + HALF_PI_TAIL - x * arcsineExcess(x * x));
}
