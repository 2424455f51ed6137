import { exponentOf, powerOfTwo } from './binary-exponent.ts';
import { FIXED_HALF_PI, FRACTION_BITS, fixedHalfPi, split } from './fixed-point.ts';
import { productError, sumError } from './rounding-error.ts';

// π/2 in pieces of 33 bits, whose products with fewer than 2^20 quarter turns are exact.
const [SHORT_FIRST, SHORT_SECOND, SHORT_REST] = split(FIXED_HALF_PI, 32, 65);
const SHORT_LIMIT = 1e6;
// π/2 in full doubles, enough for an angle as large as a timestamp in milliseconds.
const [LONG_FIRST, LONG_SECOND, LONG_REST] = split(FIXED_HALF_PI, 52, 105);
const LONG_LIMIT = 4e12;
// π/2 with enough bits to leave 128 good ones after the largest double's worst cancellation.
const HUGE_BITS = 1232n;
const HUGE_HALF_PI = fixedHalfPi(1n << HUGE_BITS);

/** The head and tail of the angle that the last `reduceAngle` left. Returning a pair would allocate. */
export const lastAngle = new Float64Array(2);

function reduceHuge(x: number): number {
  const exponent = exponentOf(Math.abs(x)) - 52;
  const fixed = BigInt(x * powerOfTwo(-exponent)) << (HUGE_BITS + BigInt(exponent));
  const turns = (2n * fixed + (x < 0 ? -HUGE_HALF_PI : HUGE_HALF_PI)) / (2n * HUGE_HALF_PI);
  const angle = (fixed - turns * HUGE_HALF_PI) >> (HUGE_BITS - FRACTION_BITS);
  const head = Number(angle);
  const unit = powerOfTwo(-Number(FRACTION_BITS));
  lastAngle[0] = head * unit;
  lastAngle[1] = Number(angle - BigInt(head)) * unit;
  return Number(turns & 3n);
}

function reduceLong(x: number, turns: number): number {
  const first = turns * LONG_FIRST;
  const second = turns * LONG_SECOND;
  const coarse = x - first - productError(turns, LONG_FIRST, first);
  const fine = coarse - second;
  const rest = sumError(coarse, -second, fine) - productError(turns, LONG_SECOND, second) - turns * LONG_REST;
  const head = fine + rest;
  lastAngle[0] = head;
  lastAngle[1] = sumError(fine, rest, head);
  return turns & 3;
}

/** Takes whole quarter turns off a finite x, leaving about ±π/4 at most in `lastAngle`. Returns them modulo 4. */
export function reduceAngle(x: number): number {
  const turns = Math.floor(x * (2 / Math.PI) + 0.5);
  const coarse = x - turns * SHORT_FIRST;
  const second = turns * SHORT_SECOND;
  const head = coarse - second;
  // The short pieces leave the tail too large beside a tiny head, as near a multiple of π/2.
  if (Math.abs(x) < SHORT_LIMIT && Math.abs(head) >= Math.abs(turns) * 1e-9) {
    lastAngle[0] = head;
    lastAngle[1] = coarse - head - second - turns * SHORT_REST;
    return turns & 3;
  }
  return Math.abs(x) < LONG_LIMIT ? reduceLong(x, turns) : reduceHuge(x);
}
