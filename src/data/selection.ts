import type { Mask } from '../../protocol/field.ts';
import { slotOf, tableOf } from '../../protocol/handle.ts';
import { bitWords, Combine, type Kernels, type RowBits } from './kernels.ts';
import { idOf, type TagKey } from './layers/keys.ts';
import { MASK_WORDS } from './layers/layer-mask.ts';
import type { Combination, Selector } from './layers/selector.ts';
import type { NodeTable } from './node-table.ts';
import type { State } from './state.ts';

const ONLY_ZERO = Uint32Array.from({ length: MASK_WORDS }, (_, word) => (word === 0 ? 1 : 0));

/** Spare bit sets of this thread, one for each level of a selector. */
const spares: RowBits[] = [];

export function spareBits(level: number, rows: number): RowBits {
  if (!(spares[level]?.length >= bitWords(rows))) spares[level] = new Uint32Array(2 * bitWords(rows));
  return spares[level];
}

/** Turns selectors into sets of rows, with the vector kernels. */
export class Selection {
  private readonly state: State;
  private readonly kernels: Kernels;

  constructor(state: State) {
    this.state = state;
    this.kernels = state.kernels;
  }

  /** Marks the active rows that `selector` picks and that have a 1 in each of `required`. */
  mark(
    table: NodeTable,
    selector: Selector | undefined,
    required: readonly Uint8Array[],
    bits: RowBits,
  ): void {
    const { count } = table;
    if (selector === undefined) markAll(bits, count);
    else this.markSelected(table, selector, bits, 1);
    const keep = (column: Uint8Array, operation: number): void => {
      const zeros = spareBits(1, count);
      this.kernels.matchRows(column, count, ONLY_ZERO, zeros);
      this.kernels.combineRows(operation, bits, zeros, count);
    };
    if (table.inactive.isAwake) keep(table.inactive.array, Combine.and);
    for (const column of required) keep(column, Combine.andNot);
  }

  private markSelected(table: NodeTable, selector: Selector, bits: RowBits, level: number): void {
    if (typeof selector === 'string') this.markTagged(table, selector, bits);
    else if (!('declares' in selector)) this.markMasked(table, selector, bits);
    else if (selector.declares === 'tag') this.markTagged(table, selector, bits);
    else if (selector.declares === 'combination') this.markCombined(table, selector, bits, level);
    else this.markMasked(table, { group: selector.group, values: [selector.id] }, bits);
  }

  private markCombined(
    table: NodeTable,
    { operation, parts }: Combination,
    bits: RowBits,
    level: number,
  ): void {
    const { count } = table;
    if (operation === 'anyOf') bits.fill(0, 0, bitWords(count));
    else markAll(bits, count);
    const step = { allOf: Combine.and, anyOf: Combine.or, noneOf: Combine.andNot }[operation];
    for (const part of parts) {
      const other = spareBits(level, count);
      this.markSelected(table, part, other, level + 1);
      this.kernels.combineRows(step, bits, other, count);
    }
  }

  private markMasked({ count, membership }: NodeTable, authored: Mask, bits: RowBits): void {
    const mask = this.state.layout.bind(authored);
    const slot = mask.resolved?.slot;
    const column = slot === undefined ? undefined : membership.columns[slot];
    if (column) {
      this.kernels.matchRows(column.array, count, mask.words, bits);
      return;
    }
    bits.fill(0, 0, bitWords(count));
    for (let row = 0; slot !== undefined && row < count; row++) {
      if (mask.hasIndex(membership.indexOf(row, slot))) bits[row >> 5] |= 1 << row;
    }
  }

  private markTagged(table: NodeTable, tag: TagKey | string, bits: RowBits): void {
    bits.fill(0, 0, bitWords(table.count));
    const id = this.state.layout.tagId(idOf('a selector', tag, 'tag'));
    if (id === undefined) return;
    for (const node of this.state.tagIndex.nodes(id)) {
      if (tableOf(node) !== table.index) continue;
      const row = table.rows[slotOf(node)];
      bits[row >> 5] |= 1 << row;
    }
  }
}

function markAll(bits: RowBits, count: number): void {
  const whole = count >> 5;
  bits.fill(~0, 0, whole).fill(0, whole, bitWords(count));
  if (count & 31) bits[whole] = ~(~0 << count);
}

/** The first row from `start` whose bit is `bit`, or `end` if there is none before that. */
export function nextRow(bits: RowBits, start: number, end: number, bit: 0 | 1): number {
  for (let row = start; row < end; row = (row | 31) + 1) {
    const ahead = (bit === 1 ? bits[row >> 5] : ~bits[row >> 5]) >>> row;
    if (ahead !== 0) return Math.min(end, row + 31 - Math.clz32(ahead & -ahead));
  }
  return end;
}
