// A "head" and a "tail" are two doubles whose exact sum stands for one more precise number.
// These functions recover the tail that an operation rounded away.

/** Exactly a + b - sum, where sum is the rounded a + b. */
export function sumError(a: number, b: number, sum: number): number {
  const keptOfB = sum - a;
  return a - (sum - keptOfB) + (b - keptOfB);
}

/** Exactly a * b - product, where product is the rounded a * b, unless a term overflows or underflows. */
export function productError(a: number, b: number, product: number): number {
  // Multiplying by 2^27 + 1 cuts a double into halves, whose products are exact.
  const spreadA = a * 134217729;
  const spreadB = b * 134217729;
  const headA = spreadA - (spreadA - a);
  const headB = spreadB - (spreadB - b);
  const tailA = a - headA;
  const tailB = b - headB;
  return headA * headB - product + headA * tailB + tailA * headB + tailA * tailB;
}
