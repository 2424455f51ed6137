import { EXPONENT_SHIFT, highWord, powerOfTwo, SMALLEST_NORMAL } from './binary-exponent.ts';
import { FIXED_LN2, fixedLog, ONE, split, tabulate } from './fixed-point.ts';
import { productError, sumError } from './rounding-error.ts';

// x = 2^exponent * anchor * (1 + r), where |r| <= 1/256. The anchors are the 8-bit numbers from 3/4 to below 3/2,
// a range with 1 inside it so that nothing cancels near ln(1).
const STEP_BITS = 7;
const STEPS = 1 << STEP_BITS;
const STEP_SHIFT = EXPONENT_SHIFT - STEP_BITS;
// Half a step below the first anchor. Counted from here, a high word holds the exponent and the nearest step.
const ORIGIN = highWord(0.75) - (1 << (STEP_SHIFT - 1));
const anchors = Float64Array.from({ length: STEPS }, (_, step) =>
  step < 64 ? (192 + step) / 256 : (64 + step) / 128,
);
const inversesLessOne = anchors.map((anchor) => (1 - anchor) / anchor);
// Heads end at this place so that exponent * ln(2) + ln(anchor) is exact in them.
const HEAD_PLACE = 42;
const [LN2_HEAD, LN2_TAIL] = split(FIXED_LN2, HEAD_PLACE);
const anchorLogs = tabulate(STEPS, HEAD_PLACE, (step) => fixedLog(BigInt(256 * anchors[Number(step)]), 256n));
const [LOG2E_HEAD, LOG2E_TAIL] = split((ONE * ONE) / FIXED_LN2, 52);
const [LOG10E_HEAD, LOG10E_TAIL] = split((ONE * ONE) / (3n * FIXED_LN2 + fixedLog(5n, 4n)), 54);

/** Subnormals are multiplied by 2 to this power, to give them an exponent. */
const BOOST = 64;

/** The head and tail of the last `quickLog` or `extendedLog`. Returning a pair would allocate. */
export const lastLog = new Float64Array(2);

/** ln(1 + r) - r + r^2/2 by its Taylor series, for |r| <= 1/256. */
function cubicAndBeyond(r: number): number {
  const z = r * r;
  return r * z * (1 / 3 - r * (1 / 4) + z * (1 / 5 - r * (1 / 6) + z * (1 / 7 - r * (1 / 8))));
}

/** Puts ln(x / 2^boost) in `lastLog`, for a positive normal x, with a few extra bits. */
function quickLog(x: number, boost: number): void {
  const position = highWord(x) - ORIGIN;
  const octave = position >> EXPONENT_SHIFT;
  const step = (position >> STEP_SHIFT) & (STEPS - 1);
  const offset = x * powerOfTwo(-octave) - anchors[step];
  // The offset is exact, and the correction is small wherever the logarithm is.
  const correction = offset * inversesLessOne[step];
  const r = offset + correction;
  const coarse = (octave - boost) * LN2_HEAD + anchorLogs[2 * step];
  const tails = (octave - boost) * LN2_TAIL + anchorLogs[2 * step + 1];
  const head = coarse + offset;
  lastLog[0] = head;
  lastLog[1] = coarse - head + offset + (tails + correction) - 0.5 * r * r + cubicAndBeyond(r);
}

/** Puts ln(x) in `lastLog`, for a positive finite x, with the dozen extra bits that `pow` needs. */
export function extendedLog(x: number): void {
  const boost = x < SMALLEST_NORMAL ? BOOST : 0;
  const normal = x * powerOfTwo(boost);
  const position = highWord(normal) - ORIGIN;
  const octave = position >> EXPONENT_SHIFT;
  const step = (position >> STEP_SHIFT) & (STEPS - 1);
  const exponent = octave - boost;
  const anchor = anchors[step];
  const inverse = 1 + inversesLessOne[step];
  const offset = normal * powerOfTwo(-octave) - anchor;
  const r = offset * inverse;
  // With only 24 bits in the head, its square and its product with the anchor are exact.
  const rHead = Math.fround(r);
  const rTail = (offset - rHead * anchor) * inverse;
  const halfSquare = 0.5 * rHead * rHead;
  const index = 2 * step;
  const coarse = exponent * LN2_HEAD + anchorLogs[index];
  const linear = coarse + rHead;
  const quadratic = linear - halfSquare;
  const lost = coarse - linear + rHead + (linear - quadratic - halfSquare);
  const tails = exponent * LN2_TAIL + anchorLogs[index + 1] + rTail * (1 - 0.5 * (r + rHead));
  const rest = lost + tails + cubicAndBeyond(r);
  const head = quadratic + rest;
  lastLog[0] = head;
  lastLog[1] = quadratic - head + rest;
}

/** Like `quickLog`, for any x. Returns false, with the logarithm in any base as the head, if that is not finite. */
function tryLog(x: number): boolean {
  if (!(x > 0 && x < Infinity)) {
    const otherwise = x === Infinity ? x : NaN;
    lastLog[0] = x === 0 ? -Infinity : otherwise;
    return false;
  }
  const boost = x < SMALLEST_NORMAL ? BOOST : 0;
  quickLog(boost === 0 ? x : x * powerOfTwo(BOOST), boost);
  return true;
}

export function log(value: number): number {
  return tryLog(+value) ? lastLog[0] + lastLog[1] : lastLog[0];
}

/** ln(x) times a factor, rounded only once so that whole results come out whole. */
function scaledLog(x: number, factorHead: number, factorTail: number): number {
  if (!tryLog(x)) return lastLog[0];
  const head = lastLog[0];
  const product = head * factorHead;
  return product + (productError(head, factorHead, product) + head * factorTail + lastLog[1] * factorHead);
}

export function log2(value: number): number {
  return scaledLog(+value, LOG2E_HEAD, LOG2E_TAIL);
}

export function log10(value: number): number {
  return scaledLog(+value, LOG10E_HEAD, LOG10E_TAIL);
}

export function log1p(value: number): number {
  const x = +value;
  if (Math.abs(x) < 1 / 256) return x === 0 ? x : x + (cubicAndBeyond(x) - 0.5 * x * x);
  const sum = 1 + x;
  if (!tryLog(sum)) return lastLog[0];
  return lastLog[0] + (lastLog[1] + sumError(1, x, sum) / sum);
}
