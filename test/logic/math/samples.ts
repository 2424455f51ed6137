// Seeded inputs for each function, made with exact operations only so that they too are the same everywhere.
const view = new DataView(new ArrayBuffer(8));

export function samples(name, count, seed) {
  let state = seed;
  const word = () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    const again = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return (again ^ (again >>> 16)) >>> 0;
  };
  const integer = (low, high) => low + (word() % (high - low + 1));
  const between = (low, high) => low + (high - low) * ((word() + word() / 0x100000000) / 0x100000000);
  /** A positive double with a binary exponent in the range; -1023 gives a subnormal. */
  const binade = (low, high) => {
    view.setUint32(0, ((integer(low, high) + 1023) << 20) | (word() >>> 12));
    view.setUint32(4, word());
    return view.getFloat64(0);
  };
  const signed = (low, high) => (word() & 1 ? -1 : 1) * binade(low, high);
  const anything = () => signed(-1023, 1023);
  const unary = (...draws) => draws.map((draw) => () => [draw()]);

  const angles = unary(
    () => between(-7, 7),
    () => signed(-30, 20),
    () => signed(18, 45),
    () => integer(1, 1000) * (Math.PI / 2),
    () => Math.floor(binade(0, 44)) * (Math.PI / 2) + signed(-60, -1),
    anything,
  );
  const fractions = unary(
    () => between(-1, 1),
    () => signed(-32, -1),
    () => 1 - binade(-53, -2),
    () => binade(-53, -2) - 1,
    () => signed(-1023, -1),
  );
  const exponents = unary(
    () => between(-2, 2),
    () => signed(-32, 5),
    () => between(-750, 715),
    () => signed(-1023, 8),
  );
  const positives = unary(
    () => between(0.5, 2),
    () => 1 + signed(-52, -2),
    () => binade(-10, 10),
    () => binade(-1023, 1023),
  );
  const reals = unary(
    () => between(-2, 2),
    () => signed(-32, 32),
    anything,
  );
  const pairs = [
    () => [between(-9, 9), between(-9, 9)],
    () => [signed(-30, 30), signed(-30, 30)],
    () => [signed(-1023, -1015), signed(-1023, -1015)],
    () => [signed(1015, 1023), signed(1015, 1023)],
    () => [anything(), anything()],
  ];
  const draws = {
    sin: angles,
    cos: angles,
    tan: angles,
    asin: fractions,
    acos: fractions,
    atan: reals,
    atan2: pairs,
    sinh: exponents,
    cosh: exponents,
    tanh: exponents,
    asinh: reals,
    acosh: unary(
      () => 1 + binade(-52, 2),
      () => binade(0, 32),
      () => binade(0, 1023),
    ),
    atanh: fractions,
    exp: exponents,
    expm1: exponents,
    log: positives,
    log1p: [...fractions, ...positives],
    log2: positives,
    log10: positives,
    pow: [
      () => [between(0, 10), between(-10, 10)],
      () => [between(-10, 10), integer(-40, 40)],
      () => [binade(-1023, 1023), between(-1.1, 1.1)],
      () => {
        // A base near 1 with a huge exponent magnifies the logarithm's error the most.
        const offset = signed(-50, -3);
        return [1 + offset, between(-740, 740) / offset];
      },
    ],
    cbrt: reals,
    hypot: [
      ...pairs,
      () => [between(-9, 9), between(-9, 9), between(-9, 9)],
      () => Array.from({ length: integer(1, 12) }, () => signed(-4, 4)),
    ],
  }[name];
  return Array.from({ length: count }, (_, index) => draws[index % draws.length]());
}
