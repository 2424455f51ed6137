import { ByteWriter } from '../../../protocol/bytes.ts';
import { ShoalError } from '../../../protocol/errors.ts';
import { limits } from '../../../protocol/limits.ts';
import { writeValue } from '../../../protocol/value-codec.ts';
import { bytesOf, type Carve } from '../../data/storage/memory.ts';
import type { EncoderPlan, TextColumn } from './encoder-plan.ts';

/** The encoded values of sent strings, lists and maps. Two halves take turns, so last tick's can be compared. */
export class SentTexts {
  /** Each row's start and length, then the two halves. */
  readonly bytes: Uint8Array;
  private readonly words: Uint32Array;
  private readonly half: Uint8Array;
  private readonly columns: readonly TextColumn[];
  private readonly indexBytes: number;
  private readonly writer = new ByteWriter();

  constructor({ textColumns, textIndexBytes }: EncoderPlan, carve: Carve) {
    this.columns = textColumns;
    this.indexBytes = textIndexBytes;
    this.half = carve('u8', 1);
    this.words = carve('u32', textColumns.length > 0 ? (textIndexBytes + 2 * limits.sentTextBytes) / 4 : 0);
    this.bytes = bytesOf(this.words);
  }

  update(): void {
    if (this.columns.length === 0) return;
    const { writer, words } = this;
    this.half[0] ^= 1;
    const base = this.indexBytes + this.half[0] * limits.sentTextBytes;
    writer.length = 0;
    for (const { table, store, at } of this.columns) {
      for (let row = 0; row < table.count; row++) {
        const start = writer.length;
        writeValue(writer, store.field, store.read(row));
        words[at / 4 + 2 * row] = base + start;
        words[at / 4 + 2 * row + 1] = writer.length - start;
      }
      if (writer.length > limits.sentTextBytes) {
        throw new ShoalError(
          `the sent strings, lists and maps exceed ${limits.sentTextBytes} bytes, in "${table.name}"`,
        );
      }
    }
    this.bytes.set(writer.bytes(), base);
  }
}
