/** What every state frame starts with: the marker, the tick and the events. */
import { ByteReader, ByteWriter } from './bytes.ts';
import { FormatError } from './errors.ts';
import { BINARY_MARKER } from './messages.ts';

/** One tick's sent events, each as its index and its value. */
export interface PackedEvents {
  readonly count: number;
  readonly bytes: Uint8Array;
}

/** The events are to follow. */
export function writeFrameHead(writer: ByteWriter, tick: number, eventCount: number): ByteWriter {
  return writer.u8(BINARY_MARKER).varint(tick).varint(eventCount);
}

export function readFrameHead(reader: ByteReader): { readonly tick: number; readonly eventCount: number } {
  if (reader.u8() !== BINARY_MARKER) throw new FormatError('expected a state frame');
  return { tick: reader.varint(), eventCount: reader.varint() };
}

/** A copy of a frame, with the events of earlier ticks before its own. */
export function withEarlierEvents(frame: Uint8Array, earlier: readonly PackedEvents[]): Uint8Array {
  const reader = new ByteReader(frame);
  const { tick, eventCount } = readFrameHead(reader);
  const total = earlier.reduce((sum, { count }) => sum + count, eventCount);
  const writer = writeFrameHead(new ByteWriter(), tick, total);
  for (const { bytes } of earlier) writer.raw(bytes);
  return writer.raw(reader.raw(reader.remaining)).bytes();
}
