import { mapValues } from '../../../protocol/field.ts';
import type { Part, Table } from '../../data/table.ts';

/** From this many nodes, a table is worth compiling a game's code for. */
const LARGE_TABLE = 32_768;
/** V8 tells four shapes apart at one place in the code before it gives up, and unpinned columns take one. */
const PINS_A_SHAPE = 3;

export function isWorthPinning(table: Table): boolean {
  return table.count >= LARGE_TABLE;
}

/**
 * The same properties on an object with a hidden class of its own, each read through a getter. The optimiser then
 * takes a column for a constant, and its address and length leave the loop, which halves a simple system's time.
 */
export function pinned<T extends object>(source: T): T {
  const descriptors = mapValues(Object.getOwnPropertyDescriptors(source as object), ({ get, value }) => ({
    enumerable: true,
    get: get ?? ((): unknown => value),
  }));
  return Object.create({}, descriptors);
}

/** Hands out a room's columns, pinned for its large tables. Code that saw many rooms' pins would be slower. */
export class Pins {
  private readonly columns = new Map<Part, unknown>();
  private readonly shapes = new Map<string, number>();

  columnsOf(table: Table, part: Part): unknown {
    if (!this.columns.has(part)) {
      const columns = part.store.columns(part.dependency);
      this.columns.set(part, isWorthPinning(table) ? this.pin(columns) : columns);
    }
    return this.columns.get(part);
  }

  private pin(columns: unknown): unknown {
    if (typeof columns !== 'object' || ArrayBuffer.isView(columns)) return columns;
    const shape = Object.keys(columns as object).join();
    const uses = this.shapes.get(shape) ?? 0;
    this.shapes.set(shape, uses + 1);
    if (uses >= PINS_A_SHAPE) return columns;
    return pinned(mapValues(columns as Record<string, unknown>, (child) => this.pin(child)));
  }
}
