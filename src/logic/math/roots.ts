import { exponentOf, powerOfTwo, SMALLEST_NORMAL } from './binary-exponent.ts';
import { productError, sumError } from './rounding-error.ts';

const ROUGH_ROOTS_OF_TWO = Float64Array.of(1, 1.259921, 1.587401);
/** 2^36: adding and then subtracting it rounds to a multiple of 2^-16. */
const ROUNDER = 68719476736;

export function cbrt(value: number): number {
  const x = +value;
  const magnitude = Math.abs(x);
  if (magnitude >= SMALLEST_NORMAL && magnitude < Infinity) return (x < 0 ? -1 : 1) * normalCbrt(magnitude);
  return x === 0 || !Number.isFinite(x) ? x : cbrt(x * powerOfTwo(60)) * powerOfTwo(-20);
}

function normalCbrt(x: number): number {
  const octave = exponentOf(x);
  // The offset makes the integer division round down.
  const exponent = (((octave + 1023) / 3) | 0) - 341;
  const unit = x * powerOfTwo(-octave);
  const mantissa = x * powerOfTwo(-3 * exponent);
  // The cubic through the cube root at the four Chebyshev nodes from 1 to 2.
  const guess = 0.555791 + 0.580826 * unit + unit * unit * (0.022149 * unit - 0.158662);
  // A head of 17 bits has an exact cube, and the binomial series of (1 + excess)^(1/3) supplies the tail.
  const head = guess * ROUGH_ROOTS_OF_TWO[octave - 3 * exponent] + ROUNDER - ROUNDER;
  const cube = head * head * head;
  const excess = (mantissa - cube) / cube;
  const tail = head * excess * (1 / 3 - excess * (1 / 9) + excess * excess * (5 / 81 - excess * (10 / 243)));
  return (head + tail) * powerOfTwo(exponent);
}

/** The square root of head + tail, by one Newton step from that of the head. */
function extendedSqrt(head: number, tail: number): number {
  const root = Math.sqrt(head);
  const square = root * root;
  return root + (head - square - productError(root, root, square) + tail) / (2 * root);
}

/** The length of a vector of any size and range. */
function scaledLength(...values: number[]): number {
  let largest = 0;
  // Every argument is coerced, once and in order, before any is inspected.
  for (let index = 0; index < values.length; index++) values[index] = Math.abs(values[index]);
  for (const value of values) {
    // Infinity wins even over NaN.
    if (value === Infinity) return value;
    largest = Math.max(largest, value);
  }
  if (!(largest > 0)) return largest;
  const exponent = exponentOf(largest);
  let head = 0;
  let tail = 0;
  for (const value of values) {
    const scaled = value * powerOfTwo(-exponent);
    const square = scaled * scaled;
    const sum = head + square;
    tail += sumError(head, square, sum) + productError(scaled, scaled, square);
    head = sum;
  }
  return extendedSqrt(head, tail) * powerOfTwo(exponent);
}

/** The same sums as `scaledLength`, with no array and no scaling unless a square is out of range. */
function spatialLength(x: number, y: number, z: number): number {
  const xx = x * x;
  const yy = y * y;
  const zz = z * z;
  const planar = xx + yy;
  const head = planar + zz;
  if (!(head > 1e-200 && head < 1e200)) return x === 0 && y === 0 && z === 0 ? 0 : scaledLength(x, y, z);
  let tail = productError(x, x, xx) + (sumError(xx, yy, planar) + productError(y, y, yy));
  if (z !== 0) tail += sumError(planar, zz, head) + productError(z, z, zz);
  return extendedSqrt(head, tail);
}

export function hypot(...values: number[]): number {
  // The optimiser does away with the array only if it is read at constant indices and only passed on spread.
  if (values.length === 2) return spatialLength(+values[0], +values[1], 0);
  if (values.length === 3) return spatialLength(+values[0], +values[1], +values[2]);
  return scaledLength(...values);
}
