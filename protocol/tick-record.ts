import { ByteReader, ByteWriter } from './bytes.ts';

/** All that reaches a room from outside in one tick. It is applied in this order. */
export interface TickRecord {
  /** Seats whose players leave. */
  readonly leaves: readonly number[];
  /** Seats that new players take. */
  readonly joins: readonly number[];
  /** New inputs, encoded. A player's input holds until the next. */
  readonly inputs: readonly { readonly seat: number; readonly bytes: Uint8Array }[];
}

/** What a room begins from. Applying it is tick 0. */
export interface StartRecord {
  readonly seed: number;
  /** Encoded by the game's schema for options. */
  readonly options: Uint8Array;
}

export function encodeTickRecord({ leaves, joins, inputs }: TickRecord): Uint8Array {
  const writer = new ByteWriter();
  for (const seats of [leaves, joins]) {
    writer.varint(seats.length);
    for (const seat of seats) writer.varint(seat);
  }
  writer.varint(inputs.length);
  for (const { seat, bytes } of inputs) writer.varint(seat).sized(bytes);
  return writer.bytes();
}

export function decodeTickRecord(bytes: Uint8Array): TickRecord {
  const reader = new ByteReader(bytes);
  const list = <T>(read: () => T): T[] => {
    const items: T[] = [];
    for (let left = reader.count(); left > 0; left--) items.push(read());
    return items;
  };
  const leaves = list(() => reader.varint());
  const joins = list(() => reader.varint());
  const inputs = list(() => ({ seat: reader.varint(), bytes: reader.sized() }));
  reader.end();
  return { leaves, joins, inputs };
}

export function encodeStartRecord({ seed, options }: StartRecord): Uint8Array {
  return new ByteWriter().number('f64', seed).raw(options).bytes();
}

export function decodeStartRecord(bytes: Uint8Array): StartRecord {
  const reader = new ByteReader(bytes);
  return { seed: reader.number('f64'), options: reader.raw(reader.remaining) };
}
