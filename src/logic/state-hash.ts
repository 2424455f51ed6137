import type { State } from '../data/state.ts';
import { bytesOf, type Carve, STRUCTURE } from '../data/storage/memory.ts';
import { type Job, runWhole } from './jobs/job.ts';

// Part of the hash's definition: changing either changes every hash.
const PIECE_BYTES = 1 << 18;
/** A piece's parts below this size are joined and hashed last, since copying one costs less than a native call. */
const SMALL_BYTES = 512;

const DIGEST_BYTES = 8;
const joined = new Uint8Array(PIECE_BYTES);

/** The state's used bytes are cut into pieces, which are hashed in parallel. The hash is XXH64 of their hashes. */
export class StateHash {
  readonly job: Job;
  private readonly state: State;
  private readonly digests: Uint8Array;
  private readonly pieces: Uint32Array;
  /** The last view of each region, which most ticks can use again. */
  private readonly views: Uint8Array[];
  private usedDigests: Uint8Array = new Uint8Array(0);

  constructor(state: State, carve: Carve) {
    this.state = state;
    const capacity = state.regions.reduce((sum, { array }) => sum + array.byteLength, 0);
    this.digests = carve('u8', DIGEST_BYTES * Math.ceil(capacity / PIECE_BYTES));
    this.pieces = carve('u32', 1);
    this.views = state.regions.map(({ array }) => bytesOf(array, 0));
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
    const bytes = DIGEST_BYTES * this.pieces[0];
    if (this.usedDigests.length !== bytes) this.usedDigests = bytesOf(this.digests, bytes);
    return this.state.kernels.hash([this.usedDigests]);
  }

  update(): void {
    runWhole(this.job);
  }

  private partsOf(piece: number): Uint8Array[] {
    const { regions } = this.state;
    const parts: Uint8Array[] = [];
    let start = piece * PIECE_BYTES;
    let wanted = PIECE_BYTES;
    let joinedBytes = 0;
    for (let index = 0; index < regions.length; index++) {
      const { array } = regions[index];
      const used = regions[index].used();
      const bytes = used * array.BYTES_PER_ELEMENT;
      const taken = Math.min(wanted, bytes - start);
      if (taken > 0) {
        if (this.views[index].length !== bytes) this.views[index] = bytesOf(array, used);
        const part = taken === bytes ? this.views[index] : this.views[index].subarray(start, start + taken);
        if (taken < SMALL_BYTES) {
          joined.set(part, joinedBytes);
          joinedBytes += taken;
        } else {
          parts.push(part);
        }
        wanted -= taken;
      }
      start = Math.max(0, start - bytes);
    }
    parts.push(joined.subarray(0, joinedBytes));
    return parts;
  }
}
