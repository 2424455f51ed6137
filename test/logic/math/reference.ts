// Slow BigInt fixed-point versions of each function, sharing no code or constants with the source.
const view = new DataView(new ArrayBuffer(8));
const abs = (x) => (x < 0n ? -x : x);
const bitLength = (x) => BigInt(abs(x).toString(2).length);

/** x = mantissa * 2^exponent. Infinity reads as 2^1024. */
function decompose(x) {
  view.setFloat64(0, Math.abs(x));
  const bits = view.getBigUint64(0);
  const field = bits >> 52n;
  const mantissa = BigInt.asUintN(52, bits) | (field > 0n ? 1n << 52n : 0n);
  return { mantissa: x < 0 ? -mantissa : mantissa, exponent: (field > 0n ? field : 1n) - 1075n };
}

function integerRoot(x, degree) {
  if (x === 0n) return 0n;
  let root = 1n << (bitLength(x) / degree + 1n);
  for (;;) {
    const next = ((degree - 1n) * root + x / root ** (degree - 1n)) / degree;
    if (next >= root) return root;
    root = next;
  }
}

function createFunctions(bits) {
  const one = 1n << bits;
  const multiply = (a, b) => (a * b) / one;
  const divide = (a, b) => (a << bits) / b;
  const sqrt = (x) => integerRoot(x << bits, 2n);
  const sum = (first, ratio, weight = (_index) => 1n) => {
    let total = 0n;
    for (let term = first, index = 0n; term !== 0n; index++) {
      total += term / weight(index);
      term = ratio(term, index + 1n);
    }
    return total;
  };
  const oddSeries = (x, sign) => {
    const square = sign * multiply(x, x);
    return sum(
      x,
      (term) => multiply(term, square),
      (index) => 2n * index + 1n,
    );
  };
  const pi = 4n * (oddSeries(one / 2n, -1n) + oddSeries(one / 3n, -1n));
  const ln2 = 2n * oddSeries(one / 3n, 1n);

  const exp = (x) => sum(one, (term, index) => multiply(term, x % ln2) / index) << (x / ln2);
  const log = (x) => {
    const exponent = bitLength(x + x / 2n) - bits - 1n;
    const mantissa = x >> exponent;
    return exponent * ln2 + 2n * oddSeries(divide(mantissa - one, mantissa + one), 1n);
  };
  const ln10 = log(10n * one);
  const sin = (x) => {
    const angle = x % (2n * pi);
    const square = multiply(angle, angle);
    return sum(angle, (term, index) => -multiply(term, square) / (2n * index * (2n * index + 1n)));
  };
  const cos = (x) => sin(x + pi / 2n);
  const hypot = (...values) =>
    integerRoot(
      values.reduce((total, x) => total + x * x, 0n),
      2n,
    );
  const atan2 = (y, x) => {
    if (x < 0n) return (y < 0n ? -pi : pi) - atan2(y, -x);
    return 4n * abs(y) > x ? 2n * atan2(y, x + hypot(x, y)) : oddSeries(divide(y, x), -1n);
  };
  const odd = (positive) => (x) => (x < 0n ? -positive(-x) : positive(x));

  return {
    sin,
    cos,
    atan2,
    exp,
    log,
    hypot,
    tan: (x) => divide(sin(x), cos(x)),
    asin: (x) => atan2(x, sqrt(one - multiply(x, x))),
    acos: (x) => atan2(sqrt(one - multiply(x, x)), x),
    atan: (x) => atan2(x, one),
    sinh: (x) => (exp(x) - exp(-x)) / 2n,
    cosh: (x) => (exp(x) + exp(-x)) / 2n,
    tanh: (x) => divide(exp(2n * x) - one, exp(2n * x) + one),
    asinh: odd((x) => log(x + hypot(x, one))),
    acosh: (x) => log(x + sqrt(multiply(x, x) - one)),
    atanh: (x) => (log(one + x) - log(one - x)) / 2n,
    expm1: (x) => exp(x) - one,
    log1p: (x) => log(one + x),
    log2: (x) => divide(log(x), ln2),
    log10: (x) => divide(log(x), ln10),
    pow: (x, y) => (x < 0n && (y / one) % 2n !== 0n ? -1n : 1n) * exp(multiply(y, log(abs(x)))),
    cbrt: odd((x) => integerRoot(x << (2n * bits), 3n)),
  };
}

const functionsByPrecision = new Map();

/** How far `result` is from the true value, in units in the last place of the true value. */
export function ulpError(name, inputs, result) {
  if (Number.isNaN(result)) return Infinity;
  // Tiny numbers need more fraction bits, and so do huge angles.
  const exponents = [...inputs, result].map((x) => Math.abs(Number(decompose(x).exponent) + 52));
  const bits = BigInt(64 * Math.ceil((Math.max(...exponents) + 120) / 64));
  if (!functionsByPrecision.has(bits)) functionsByPrecision.set(bits, createFunctions(bits));
  const toFixed = (x) => decompose(x).mantissa << (bits + decompose(x).exponent);
  const unbounded = functionsByPrecision.get(bits)[name](...inputs.map(toFixed));
  if (abs(unbounded) >= toFixed(Infinity) && result === (unbounded < 0n ? -Infinity : Infinity)) return 0;
  const place = Math.max(Number(bitLength(unbounded)) - 53, Number(bits) - 1074);
  return Number((abs(toFixed(result) - unbounded) << 16n) >> BigInt(place)) / 65536;
}
