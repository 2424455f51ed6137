export const SMALLEST_NORMAL = 2.2250738585072014e-308;

const LOWEST_EXPONENT = -1074;
const HIGHEST_EXPONENT = 1023;
const EXPONENT_BIAS = 1023;
/** How many bits of the mantissa lie below the exponent in a high word. */
export const EXPONENT_SHIFT = 20;

const bits = new DataView(new ArrayBuffer(8));

const powers = new Float64Array(HIGHEST_EXPONENT - LOWEST_EXPONENT + 1);
powers[0] = Number.MIN_VALUE;
for (let index = 1; index < powers.length; index++) powers[index] = 2 * powers[index - 1];

/** 2^exponent, for an integer from -1074 to 1023. */
export function powerOfTwo(exponent: number): number {
  return powers[exponent - LOWEST_EXPONENT];
}

/** The upper 32 bits of x. */
export function highWord(x: number): number {
  bits.setFloat64(0, x, true);
  return bits.getInt32(4, true);
}

/** floor(log2(x)), for a positive normal x. Zero and subnormals give -1023. */
export function exponentOf(x: number): number {
  return (highWord(x) >> EXPONENT_SHIFT) - EXPONENT_BIAS;
}

/** x * 2^exponent, for x near 1. Two steps let the result overflow or underflow with one rounding. */
export function scale(x: number, exponent: number): number {
  const half = exponent >> 1;
  return x * powerOfTwo(half) * powerOfTwo(exponent - half);
}
