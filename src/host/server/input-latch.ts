import type { Field, StructField } from '../../../protocol/field.ts';
import { mapValues } from '../../../protocol/field.ts';
import { decodeChecked, encodeChecked } from '../../../protocol/value-codec.ts';

type Parts = Record<string, unknown>;

/** Holds a client's input until a tick takes it. The latest wins, but a button that was tapped counts for a tick. */
export class InputLatch {
  private readonly field: StructField;
  private next: unknown;
  /** What the client really holds, if `next` has been given taps that it no longer does. */
  private after: unknown;

  constructor(field: StructField) {
    this.field = field;
  }

  /** Throws unless the bytes are a valid input. */
  offer(bytes: Uint8Array): void {
    const input = decodeChecked(this.field, bytes, 'input');
    this.after = this.next === undefined ? undefined : input;
    this.next = this.next === undefined ? input : withTaps(this.field, input, this.next);
  }

  /** The input for this tick, or undefined if the last one holds. */
  take(): Uint8Array | undefined {
    const { next } = this;
    this.next = undefined;
    const input = next ?? this.after;
    if (next === undefined) this.after = undefined;
    return input === undefined ? undefined : encodeChecked(this.field, input, 'input');
  }
}

function withTaps(field: Field, latest: unknown, earlier: unknown): unknown {
  if (field.type === 'bool') return latest || earlier;
  if (field.type !== 'struct') return latest;
  return mapValues(field.fields, (child, name) =>
    withTaps(child, (latest as Parts)[name], (earlier as Parts)[name]),
  );
}
