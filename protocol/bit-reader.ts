import type { ByteReader } from './bytes.ts';
import { FormatError } from './errors.ts';

/** Zeros after which a `small` number is a `wide` one. */
const ESCAPE = 8;
const WIDTH_BITS = 5;

const floatBytes = new DataView(new ArrayBuffer(8));

/** Reads a block's bits, lowest first, from where a ByteReader stands. */
export class BitReader {
  private readonly source: ByteReader;
  private readonly bytes: Uint8Array;
  private position: number;

  constructor(source: ByteReader) {
    this.source = source;
    this.bytes = source.buffer;
    this.position = source.offset * 8;
  }

  /** An unsigned integer of up to 32 bits. */
  bits(count: number): number {
    if (count > 24) return (this.bits(16) | (this.bits(count - 16) << 16)) >>> 0;
    const value = this.peek() & ((1 << count) - 1);
    this.position += count;
    return value;
  }

  /** Its width less one in five bits, then that many bits. */
  wide(): number {
    return this.bits(this.bits(WIDTH_BITS) + 1);
  }

  /** That many zeros and a one; or eight zeros and a wide number. */
  small(): number {
    const window = this.peek() | (1 << ESCAPE);
    const zeros = 31 - Math.clz32(window & -window);
    this.position += zeros < ESCAPE ? zeros + 1 : ESCAPE;
    return zeros < ESCAPE ? zeros : this.wide();
  }

  f64(): number {
    floatBytes.setUint32(0, this.bits(32), true);
    floatBytes.setUint32(4, this.bits(32), true);
    return floatBytes.getFloat64(0, true);
  }

  /** How many items follow. Each takes at least a bit, so a false count cannot cause a large allocation. */
  count(bitsEach = 1): number {
    const count = this.small();
    if (count * bitsEach > this.bytes.length * 8 - this.position)
      throw new FormatError('a block ends too soon');
    return count;
  }

  /** Moves the ByteReader to the next whole byte and returns it. Throws if the bits ran past the end. */
  suspend(): ByteReader {
    this.source.raw(Math.ceil(this.position / 8) - this.source.offset);
    return this.source;
  }

  /** Goes on from where the ByteReader now stands. */
  resume(): void {
    this.position = this.source.offset * 8;
  }

  /** At least 25 bits. Past the end they are zeros, which `suspend` catches. */
  private peek(): number {
    const { bytes } = this;
    const at = this.position >>> 3;
    const word =
      at + 3 < bytes.length
        ? bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)
        : bytes.subarray(at).reduce((sum, byte, index) => sum | (byte << (8 * index)), 0);
    return word >>> (this.position & 7);
  }
}

/** 0, 1, 2, 3… stand for 0, −1, 1, −2… */
export function signed(zigzag: number): number {
  return (zigzag >>> 1) ^ -(zigzag & 1);
}
