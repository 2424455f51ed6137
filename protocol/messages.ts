/** What crosses a socket; wire.md specifies it. */
import { ByteReader, ByteWriter } from './bytes.ts';
import { FormatError } from './errors.ts';
import type { Fingerprints } from './fingerprint.ts';

export const PROTOCOL_VERSION = 1;

/** Starts every message that is not MessagePack, in which this byte is never used. */
export const BINARY_MARKER = 0xc1;

/** Frames after which a client acknowledges, if no input has done so. */
export const ACKNOWLEDGE_EVERY = 8;

export const closeCodes = {
  shuttingDown: 1001,
  malformed: 4000,
  mismatch: 4001,
  full: 4002,
  tooFast: 4003,
  silent: 4004,
  roomFailed: 4005,
} as const;

export interface Identity extends Fingerprints {
  readonly protocol: number;
}

/** A client's first message. */
export interface Hello extends Identity {
  readonly type: 'hello';
  /** A room to join, which is made if need be. Without it the server picks a public room with a free seat. */
  readonly room?: string;
}

export interface Welcome {
  readonly type: 'welcome';
  readonly room: string;
  /** The handle of the client's own player. */
  readonly player: number;
}

/** Sent just before a close for `mismatch`. */
export interface Refusal {
  readonly type: 'refused';
  readonly server: Identity;
  readonly client: Identity;
}

/** Every message from a client after its hello. */
export interface Uplink {
  /** How many state frames it has handled in all. */
  readonly frames: number;
  /** Its new input, or nothing if this only acknowledges. */
  readonly input: Uint8Array;
}

export function encodeUplink({ frames, input }: Uplink): Uint8Array<ArrayBuffer> {
  return new ByteWriter().u8(BINARY_MARKER).varint(frames).raw(input).bytes();
}

export function decodeUplink(bytes: Uint8Array): Uplink {
  const reader = new ByteReader(bytes);
  if (reader.u8() !== BINARY_MARKER) throw new FormatError('expected an input or an acknowledgement');
  return { frames: reader.varint(), input: reader.raw(reader.remaining) };
}
