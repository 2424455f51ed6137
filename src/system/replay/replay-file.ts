import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { FormatError, MismatchError } from '../../../protocol/errors.ts';
import { decodeReplay, type ReplayEntry, type ReplayHeader } from '../../../protocol/replay-format.ts';
import { fileError } from '../json-file.ts';

const READ_AHEAD = 1 << 18;

/** Reads a replay entry by entry, so that a long one takes no more memory than a short one. */
export class ReplayFile {
  readonly path: string;
  readonly header: ReplayHeader;
  readonly size: number;
  /** Bytes decoded so far. */
  position = 0;
  private readonly file: number;
  private readonly entries: Generator<ReplayEntry, void>;
  private ahead = new Uint8Array(0);

  constructor(path: string) {
    this.path = path;
    try {
      this.file = openSync(path, 'r');
    } catch (error) {
      throw fileError(path, error);
    }
    try {
      this.size = fstatSync(this.file).size;
      this.entries = decodeReplay((count) => this.read(count), crc32);
      const first = this.next();
      if (first.type !== 'header') throw new FormatError('it has no header');
      this.header = first.header;
    } catch (error) {
      this.close();
      throw error instanceof MismatchError
        ? new MismatchError(`${path}: ${error.message}`)
        : fileError(path, error);
    }
  }

  /** Throws a FormatError where the file is damaged or cut short. Nothing follows an "end". */
  next(): ReplayEntry {
    return this.entries.next().value as ReplayEntry;
  }

  close(): void {
    closeSync(this.file);
  }

  private read(count: number): Uint8Array {
    if (this.ahead.length < count) {
      const buffer = new Uint8Array(Math.min(Math.max(count, READ_AHEAD), this.size - this.position));
      this.ahead = buffer.subarray(0, readSync(this.file, buffer, 0, buffer.length, this.position));
    }
    const bytes = this.ahead.subarray(0, count);
    this.ahead = this.ahead.subarray(bytes.length);
    this.position += bytes.length;
    return bytes;
  }
}
