/** One sent column on a client: its values by row, and how to read them from a block. */
import { type BitReader, signed } from './bit-reader.ts';
import {
  columnTypes,
  type HeapField,
  isOnHeap,
  type LeafField,
  type NumberColumn,
  scalarOf,
} from './field.ts';
import { readValue } from './value-codec.ts';

export interface Channel {
  readonly values: NumberColumn | unknown[];
  /** Makes room for `capacity` rows. It may replace `values`. */
  grow(capacity: number): void;
  copyRow(to: number, from: number): void;
  /** Reads this tick's change for the nodes that stayed in a block. */
  readChanges(bits: BitReader, rows: Int32Array, count: number): void;
  /** Reads the whole value of a node that enters a block. */
  readWhole(bits: BitReader, row: number): void;
}

export function createChannel(field: LeafField): Channel {
  if (isOnHeap(field)) return new HeapChannel(field);
  const values = new columnTypes[scalarOf(field)](0);
  return typeof field.send === 'number' ? new QuantisedChannel(values, field.send) : new ExactChannel(values);
}

export function grown<T extends NumberColumn>(column: T, capacity: number): T {
  const larger = new (column.constructor as new (length: number) => T)(capacity);
  larger.set(column);
  return larger;
}

/** The steps of a value too large for them. The value itself follows. */
const BEYOND_STEPS = -0x8000_0000;

/** A float in whole steps. A change is what is left after assuming that it moves as it did last tick. */
class QuantisedChannel implements Channel {
  values: NumberColumn;
  private steps = new Int32Array(0);
  private rates = new Int32Array(0);
  private readonly precision: number;

  constructor(values: NumberColumn, precision: number) {
    this.values = values;
    this.precision = precision;
  }

  grow(capacity: number): void {
    this.values = grown(this.values, capacity);
    this.steps = grown(this.steps, capacity);
    this.rates = grown(this.rates, capacity);
  }

  copyRow(to: number, from: number): void {
    this.values[to] = this.values[from];
    this.steps[to] = this.steps[from];
    this.rates[to] = this.rates[from];
  }

  readChanges(bits: BitReader, rows: Int32Array, count: number): void {
    const { values, steps, rates, precision } = this;
    for (let index = 0; index < count; index++) {
      const row = rows[index];
      const rate = (rates[row] + signed(bits.small())) | 0;
      const step = (steps[row] + rate) | 0;
      rates[row] = rate;
      steps[row] = step;
      values[row] = step === BEYOND_STEPS ? bits.f64() : step * precision;
    }
  }

  readWhole(bits: BitReader, row: number): void {
    this.steps[row] = signed(bits.wide());
    this.rates[row] = signed(bits.small());
    this.values[row] = this.steps[row] === BEYOND_STEPS ? bits.f64() : this.steps[row] * this.precision;
  }
}

/** A channel whose change is one bit a node, and the whole value where that is set. */
abstract class FlaggedChannel {
  abstract readWhole(bits: BitReader, row: number): void;

  readChanges(bits: BitReader, rows: Int32Array, count: number): void {
    for (let index = 0; index < count; index++) {
      if (bits.bits(1) === 1) this.readWhole(bits, rows[index]);
    }
  }
}

/** A number's own bytes. */
class ExactChannel extends FlaggedChannel implements Channel {
  values: NumberColumn;
  private bytes = new Uint8Array(0);

  constructor(values: NumberColumn) {
    super();
    this.values = values;
  }

  grow(capacity: number): void {
    this.values = grown(this.values, capacity);
    this.bytes = new Uint8Array(this.values.buffer as ArrayBuffer);
  }

  copyRow(to: number, from: number): void {
    this.values[to] = this.values[from];
  }

  readWhole(bits: BitReader, row: number): void {
    const size = this.values.BYTES_PER_ELEMENT;
    for (let index = 0; index < size; index++) this.bytes[row * size + index] = bits.bits(8);
  }
}

/** A string, list or map, as an encoded value that starts on a whole byte. */
class HeapChannel extends FlaggedChannel implements Channel {
  readonly values: unknown[] = [];
  private readonly field: HeapField;

  constructor(field: HeapField) {
    super();
    this.field = field;
  }

  grow(capacity: number): void {
    while (this.values.length < capacity) this.values.push(undefined);
  }

  copyRow(to: number, from: number): void {
    this.values[to] = this.values[from];
  }

  readWhole(bits: BitReader, row: number): void {
    this.values[row] = readValue(bits.suspend(), this.field);
    bits.resume();
  }
}
