/** Columns as the kernels take them. An empty one stands for one that is absent. */
import type { Part } from '../data/table.ts';

export const NO_BYTES = new Uint8Array(0);
export const NO_FLOATS = new Float32Array(0);

/** A part's columns, with empty ones for those of `count` that it lacks. */
export function floatColumns(part: Part | undefined, count: number): Float32Array[] {
  return Array.from(
    { length: count },
    (_, index) => (part?.columns[index]?.array ?? NO_FLOATS) as Float32Array,
  );
}
