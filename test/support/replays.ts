import { crc32 } from 'node:zlib';
import { decodeReplay, ReplayEncoder, replayPreamble } from '../../protocol/replay-format.ts';

export function entriesOf(bytes) {
  let offset = 0;
  const read = (count) => {
    offset += count;
    return new Uint8Array(bytes.subarray(offset - count, offset));
  };
  return [...decodeReplay(read, crc32)];
}

/** A file with sound checksums, whatever the entries. */
export function replayOf(entries) {
  const encoder = new ReplayEncoder(crc32);
  return Buffer.concat([replayPreamble(), ...entries.map((entry) => encoder.encode(entry))]);
}

/** A file's preamble, then each entry's bytes. */
export function piecesOf(bytes) {
  const encoder = new ReplayEncoder(crc32);
  return [replayPreamble(), ...entriesOf(bytes).map((entry) => encoder.encode(entry))];
}
