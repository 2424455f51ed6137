import type { State } from '../data/state.ts';
import { bytesOf, type Carve, STRUCTURE } from '../data/storage/memory.ts';
import { type Job, runWhole } from './jobs/job.ts';

/** Part of the hash's definition: changing it changes every hash. */
const PIECE_BYTES = 1 << 18;
const DIGEST_BYTES = 8;

/** The state's used bytes are cut into pieces, which are hashed in parallel. The hash is XXH64 of their hashes. */
export class StateHash {
  readonly job: Job;
  private readonly state: State;
  private readonly digests: Uint8Array;
  private readonly pieces: Uint32Array;

  constructor(state: State, carve: Carve) {
    this.state = state;
    const capacity = state.regions.reduce((sum, { array }) => sum + array.byteLength, 0);
    this.digests = carve('u8', DIGEST_BYTES * Math.ceil(capacity / PIECE_BYTES));
    this.pieces = carve('u32', 1);
    const digests = new BigUint64Array(
      this.digests.buffer,
      this.digests.byteOffset,
      this.digests.length / DIGEST_BYTES,
    );
    this.job = {
      owner: 'hashing',
      reads: [STRUCTURE],
      writes: [],
      prepare: () => {
        let bytes = 0;
        for (const region of state.regions) bytes += region.used() * region.array.BYTES_PER_ELEMENT;
        this.pieces[0] = Math.ceil(bytes / PIECE_BYTES);
        return this.pieces[0];
      },
      run: (piece) => {
        digests[piece] = state.kernels.hash(this.partsOf(piece));
      },
    };
  }

  /** Of the state as it was when the job last ran. */
  get value(): bigint {
    return this.state.kernels.hash([bytesOf(this.digests, DIGEST_BYTES * this.pieces[0])]);
  }

  update(): void {
    runWhole(this.job);
  }

  private partsOf(piece: number): Uint8Array[] {
    const parts: Uint8Array[] = [];
    let start = piece * PIECE_BYTES;
    let wanted = PIECE_BYTES;
    for (const region of this.state.regions) {
      const { array } = region;
      const bytes = region.used() * array.BYTES_PER_ELEMENT;
      const taken = Math.min(wanted, bytes - start);
      if (taken > 0) {
        parts.push(new Uint8Array(array.buffer, array.byteOffset + start, taken));
        wanted -= taken;
      }
      start = Math.max(0, start - bytes);
    }
    return parts;
  }
}
