/** The replay file; replay.md specifies it. */
import { ByteReader, ByteWriter, sameBytes } from './bytes.ts';
import { FormatError, MismatchError } from './errors.ts';
import type { Fingerprints } from './fingerprint.ts';
import { limits } from './limits.ts';
import type { StartRecord } from './tick-record.ts';

export const REPLAY_VERSION = 1;
const MAGIC = new TextEncoder().encode('SHOALRPL');

/** CRC-32 as zlib has it, continuing from `previous`. */
export type Crc32 = (bytes: Uint8Array, previous: number) => number;

export interface ReplayHeader extends Fingerprints, StartRecord {
  /** The version of Shoal that recorded it. */
  readonly engine: string;
  /** SHA-256 of the game's bundled code. */
  readonly code: string;
  readonly tickRate: number;
}

export type ReplayEntry =
  | { readonly type: 'header'; readonly header: ReplayHeader }
  /** Written before its tick runs, so that a tick which fails can be run again. */
  | { readonly type: 'input'; readonly record: Uint8Array }
  /** The state after the header's start or the last input. */
  | { readonly type: 'hash'; readonly hash: bigint }
  | { readonly type: 'failure'; readonly message: string }
  | { readonly type: 'end' };

const ENTRY_TYPES = ['header', 'input', 'hash', 'failure', 'end'] as const;
const HEAD_BYTES = 5;
const CHECK_BYTES = 4;
const HEAD_CHECK_BYTES = 2;

/** The file ends inside an entry, or before its last one. */
export class CutShortError extends FormatError {}

export function replayPreamble(): Uint8Array {
  return new ByteWriter().raw(MAGIC).number('u32', REPLAY_VERSION).bytes();
}

/** Each checksum continues the one before, so entries cannot be dropped, repeated or swapped unseen. */
export class ReplayEncoder {
  private chain = 0;
  private readonly crc32: Crc32;

  constructor(crc32: Crc32) {
    this.crc32 = crc32;
  }

  encode(entry: ReplayEntry): Uint8Array {
    const payload = encodePayload(entry);
    const writer = new ByteWriter().u8(ENTRY_TYPES.indexOf(entry.type)).number('u32', payload.length);
    // The head has a check of its own, so that a damaged length is not taken for the end of the file.
    writer.number('u16', this.crc32(writer.bytes(), 0) & 0xffff).raw(payload);
    this.chain = this.crc32(writer.bytes(), this.chain);
    return writer.number('u32', this.chain).bytes();
  }
}

/** Yields checked entries. `read` gives the next `count` bytes of the file, or fewer at its end. */
export function* decodeReplay(
  read: (count: number) => Uint8Array,
  crc32: Crc32,
): Generator<ReplayEntry, void> {
  let offset = 0;
  const take = (count: number): Uint8Array => {
    const bytes = read(count);
    offset += bytes.length;
    if (bytes.length < count) throw new CutShortError(`it is cut short at byte ${offset}`);
    return bytes;
  };

  if (!sameBytes(read(MAGIC.length), MAGIC)) throw new FormatError('it is not a Shoal replay');
  offset = MAGIC.length;
  const version = new ByteReader(take(4)).number('u32');
  if (version !== REPLAY_VERSION) {
    throw new MismatchError(`it has replay format ${version}, and this Shoal reads format ${REPLAY_VERSION}`);
  }

  for (let chain = 0; ; ) {
    const start = offset;
    const damaged = (): FormatError => new FormatError(`it is damaged in the entry at byte ${start}`);
    const head = take(HEAD_BYTES + HEAD_CHECK_BYTES);
    const fields = new ByteReader(head);
    const type = ENTRY_TYPES[fields.u8()];
    const length = fields.number('u32');
    const isSound = fields.number('u16') === (crc32(head.subarray(0, HEAD_BYTES), 0) & 0xffff);
    if (!isSound || !type || length > limits.recordBytes) throw damaged();

    const body = new ByteReader(take(length + CHECK_BYTES));
    const payload = body.raw(length);
    chain = crc32(head, chain);
    if (length > 0) chain = crc32(payload, chain);
    if (body.number('u32') !== chain) throw damaged();
    if (type === 'end' && read(1).length > 0)
      throw new FormatError(`it goes on after its end at byte ${offset}`);
    const reader = new ByteReader(payload);
    const entry = decodePayload(type, reader);
    reader.end();
    yield entry;
    if (type === 'end') return;
  }
}

function encodePayload(entry: ReplayEntry): Uint8Array {
  const writer = new ByteWriter();
  switch (entry.type) {
    case 'header': {
      const { engine, layout, schema, code, tickRate, seed, options } = entry.header;
      writer.text(engine).text(layout).text(schema).text(code);
      return writer.number('f64', tickRate).number('f64', seed).sized(options).bytes();
    }
    case 'input':
      return entry.record;
    case 'hash':
      return writer
        .number('u32', Number(entry.hash & 0xffff_ffffn))
        .number('u32', Number(entry.hash >> 32n))
        .bytes();
    case 'failure':
      return writer.text(entry.message).bytes();
    case 'end':
      return writer.bytes();
  }
}

function decodePayload(type: ReplayEntry['type'], reader: ByteReader): ReplayEntry {
  switch (type) {
    case 'header':
      return {
        type,
        header: {
          engine: reader.text(),
          layout: reader.text(),
          schema: reader.text(),
          code: reader.text(),
          tickRate: reader.number('f64'),
          seed: reader.number('f64'),
          options: reader.sized(),
        },
      };
    case 'input':
      return { type, record: reader.raw(reader.remaining) };
    case 'hash':
      return { type, hash: BigInt(reader.number('u32')) | (BigInt(reader.number('u32')) << 32n) };
    case 'failure':
      return { type, message: reader.text() };
    case 'end':
      return { type };
  }
}

export function formatHash(hash: bigint): string {
  return hash.toString(16).padStart(16, '0');
}
