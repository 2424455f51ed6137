import { ShoalError } from '../../../protocol/errors.ts';
import { type ColumnOf, columnTypes, type Scalar } from '../../../protocol/field.ts';
import { limits } from '../../../protocol/limits.ts';
import type { Kernels } from '../kernels.ts';

/** Takes the next `length` elements of a block. They start as zeros. */
export type Carve = <S extends Scalar>(scalar: S, length: number) => ColumnOf[S];

const CACHE_LINE = 64;
const PAGE = 4096;

/** A room's shared memory. Every thread builds the same views in the same order, and so finds the same bytes. */
export class Memory {
  readonly blocks: SharedArrayBuffer[];
  private used = 0;

  /** Without blocks it makes new ones. */
  constructor(blocks: readonly SharedArrayBuffer[] = []) {
    this.blocks = [...blocks];
  }

  /** Builds views over the next block. To measure a new one, `build` first runs on empty arrays. */
  block<T>(what: string, build: (carve: Carve) => T): T {
    if (this.used === this.blocks.length) this.blocks.push(allocate(what, build));
    const buffer = this.blocks[this.used++] as unknown as ArrayBuffer;
    return build(carver((scalar, offset, length) => new columnTypes[scalar](buffer, offset, length)));
  }

  /** Frees the pages now. Left to the collectors of every thread that saw them, they would stay for minutes. */
  release(kernels: Kernels): void {
    for (const block of this.blocks) kernels.release(new Uint8Array(block, 0, block.byteLength));
  }
}

function allocate(what: string, build: (carve: Carve) => unknown): SharedArrayBuffer {
  let bytes = CACHE_LINE;
  build(
    carver((scalar, offset, length) => {
      bytes = Math.max(bytes, offset + length * columnTypes[scalar].BYTES_PER_ELEMENT);
      return new columnTypes[scalar](0);
    }),
  );
  if (bytes > limits.blockBytes) {
    const mebibytes = (count: number): string => `${Math.ceil(count / (1 << 20))} MiB`;
    throw new ShoalError(
      `${what} would need ${mebibytes(bytes)}, and the limit is ${mebibytes(limits.blockBytes)}; lower a kind's max`,
    );
  }
  // A growable buffer is mapped, not cleared by malloc, so its untouched pages cost nothing.
  return new SharedArrayBuffer(bytes, { maxByteLength: bytes });
}

function carver(view: (scalar: Scalar, offset: number, length: number) => ColumnOf[Scalar]): Carve {
  let next = 0;
  return <S extends Scalar>(scalar: S, length: number) => {
    const offset = next;
    const bytes = Math.ceil((length * columnTypes[scalar].BYTES_PER_ELEMENT) / CACHE_LINE) * CACHE_LINE;
    // Columns that are whole pages apart would compete for the same cache sets.
    next += bytes % PAGE === 0 ? bytes + CACHE_LINE : bytes;
    return view(scalar, offset, length) as ColumnOf[S];
  };
}

/** The bytes behind the first `length` elements of a view. */
export function bytesOf(view: ColumnOf[Scalar], length = view.length): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, length * view.BYTES_PER_ELEMENT);
}

/** Every byte of the block that a view lies in. */
export function blockOf(view: ColumnOf[Scalar]): Uint8Array {
  // A view that tracked a growable buffer's length would be thirty times slower.
  return new Uint8Array(view.buffer, 0, view.buffer.byteLength);
}

/** A stretch of state that hashes and snapshots cover. */
export interface Region {
  /** The dependency that guards it, such as "fish.position". */
  readonly key: string;
  readonly array: ColumnOf[Scalar];
  /** How many elements are in use. The rest are zeros. It may depend only on regions listed earlier. */
  used(): number;
}

export function wholeRegion(key: string, array: ColumnOf[Scalar]): Region {
  return { key, array, used: () => array.length };
}

/** Guards which nodes exist and where, with their layers, tags and parents. Every job reads it. */
export const STRUCTURE = 'structure';
/** Guards the allocator, and the engine's own lists on it. */
export const HEAP = 'heap';
