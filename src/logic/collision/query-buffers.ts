import { ShoalError } from '../../../protocol/errors.ts';
import { limits } from '../../../protocol/limits.ts';
import type { ColliderIndex } from './collider-index.ts';
import { HIT_DOUBLES, PROBE_DOUBLES } from './query-packing.ts';

/** Two items of two words for each entry, in which this thread sorts one query's overlaps. */
const SPARE_WORDS = 4;
let spare = new Uint32Array(0);

/** Arguments and results of some queries. They grow to the largest batch, and are then reused. */
export class QueryBuffers {
  probes = new Float64Array(0);
  hits = new Float64Array(0);
  starts = new Uint32Array(1);
  nodes = new Float64Array(0);

  reserve(count: number): void {
    if (count < this.starts.length) return;
    const room = Math.max(count, 2 * (this.starts.length - 1));
    this.probes = new Float64Array(room * PROBE_DOUBLES);
    this.hits = new Float64Array(room * HIT_DOUBLES);
    this.starts = new Uint32Array(room + 1);
  }

  /** Fills `starts` and `nodes` for the first `count` probes. */
  findOverlaps(
    { kernels, memory, meshes, entries }: ColliderIndex,
    query: Float64Array,
    count: number,
  ): void {
    const { probes, starts } = this;
    if (spare.length < SPARE_WORDS * entries) spare = new Uint32Array(2 * SPARE_WORDS * entries);
    starts[0] = 0;
    for (let done = 0; ; this.growNodes()) {
      done = kernels.findOverlaps(memory, meshes, query, probes, count, done, starts, this.nodes, spare);
      if (done === count) return;
    }
  }

  private growNodes(): void {
    const { nodes } = this;
    if (nodes.length >= limits.overlaps)
      throw new ShoalError(
        `one call found more than ${limits.overlaps} overlaps; ask for fewer rows at once`,
      );
    this.nodes = new Float64Array(Math.min(Math.max(4 * nodes.length, 64), limits.overlaps));
    this.nodes.set(nodes);
  }
}
