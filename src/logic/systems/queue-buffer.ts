import { ByteWriter } from '../../../protocol/bytes.ts';
import { ShoalError } from '../../../protocol/errors.ts';
import { limits } from '../../../protocol/limits.ts';
import type { Carve } from '../../data/storage/memory.ts';

// Words at the head of each chunk's changes.
const JOB = 0;
const CHUNK = 1;
const LENGTH = 2;
const HEAD_WORDS = 3;

/** The changes that one chunk queued. */
export interface Batch {
  readonly job: number;
  readonly chunk: number;
  readonly bytes: Uint8Array;
}

/** Collects the changes that chunks queue on any thread, to be applied in system order and then row order. */
export class QueueBuffer {
  /** What the running chunk has queued so far. */
  readonly writer = new ByteWriter();
  /** Who each job belongs to, for errors that only show when its changes are applied. */
  readonly owners: string[] = [];
  private readonly used: Int32Array;
  private readonly words: Uint32Array;

  constructor(carve: Carve) {
    this.used = carve('i32', 1);
    this.words = carve('u32', limits.queueBytes / 4);
  }

  /** Gives a job its place in the order. */
  register(owner: string): number {
    return this.owners.push(owner) - 1;
  }

  /** A mark for `batches` and `rewind`. */
  get end(): number {
    return this.used[0];
  }

  rewind(mark: number): void {
    this.used[0] = mark;
    this.writer.length = 0;
  }

  /** Publishes what the writer holds, as a chunk ends. */
  flush(job: number, chunk: number): void {
    const { writer, words } = this;
    if (writer.length === 0) return;
    const size = HEAD_WORDS + Math.ceil(writer.length / 4);
    const at = Atomics.add(this.used, 0, size);
    if (at + size > words.length)
      throw new ShoalError(`a tick's queued changes exceed ${limits.queueBytes} bytes`);
    words[at + JOB] = job;
    words[at + CHUNK] = chunk;
    words[at + LENGTH] = writer.length;
    this.payloadAt(at).set(writer.bytes());
    writer.length = 0;
  }

  /** The batches from `mark` on, in the order to apply them. */
  batches(mark: number): Batch[] {
    const { words } = this;
    const batches: Batch[] = [];
    for (let at = mark; at < this.end; at += HEAD_WORDS + Math.ceil(words[at + LENGTH] / 4)) {
      batches.push({ job: words[at + JOB], chunk: words[at + CHUNK], bytes: this.payloadAt(at) });
    }
    return batches.sort((first, second) => first.job - second.job || first.chunk - second.chunk);
  }

  private payloadAt(at: number): Uint8Array {
    const { words } = this;
    return new Uint8Array(words.buffer, words.byteOffset + 4 * (at + HEAD_WORDS), words[at + LENGTH]);
  }
}
