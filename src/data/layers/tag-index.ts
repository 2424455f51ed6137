import { ShoalError } from '../../../protocol/errors.ts';
import type { Handle } from '../../../protocol/handle.ts';
import { limits } from '../../../protocol/limits.ts';
import { Heap } from '../storage/heap.ts';
import type { Carve } from '../storage/memory.ts';
import { Sequences } from '../storage/sequences.ts';

/** Stale entries that a list may have beyond one for each true entry. */
const SLACK = 4;
/** A handle, doubled for stale entries, again for spare capacity, and again for gaps and copies. */
const BYTES_A_TAGGING = 64;
const BYTES_A_TAG = 256;

/**
 * For each tag, the nodes that may have it. Removing a tag only counts; a list is cut down once half of it is
 * stale, so it stays in proportion to its matches. This is scratch: no result depends on a list's order.
 */
export class TagIndex {
  private readonly heap: Heap;
  private readonly runs: Sequences;
  private readonly lists: Uint32Array;
  private readonly counts: Uint32Array;
  private readonly total: Uint32Array;
  private readonly holds: (node: Handle, id: number) => boolean;

  constructor(carve: Carve, tags: number, nodes: number, holds: (node: Handle, id: number) => boolean) {
    this.total = carve('u32', 1);
    this.lists = carve('u32', tags);
    this.counts = carve('u32', tags);
    this.heap = new Heap(
      carve,
      BYTES_A_TAGGING * Math.min(tags * nodes, limits.taggings) + BYTES_A_TAG * tags,
    );
    this.runs = new Sequences(this.heap, Float64Array.BYTES_PER_ELEMENT);
    this.holds = holds;
  }

  added(id: number, node: Handle): void {
    if (this.total[0] === limits.taggings)
      throw new ShoalError(`a room's nodes may have ${limits.taggings} tags in all`);
    const length = this.runs.length(this.lists[id]);
    const run = this.runs.insert(this.lists[id], length);
    this.heap.views.f64[this.runs.at(run, length) >> 3] = node;
    this.lists[id] = run;
    this.counts[id]++;
    this.total[0]++;
  }

  /** To be called once the node no longer has the tag. */
  removed(id: number): void {
    this.total[0]--;
    if (this.runs.length(this.lists[id]) <= 2 * --this.counts[id] + SLACK) return;
    const nodes = this.nodes(id);
    this.runs.free(this.lists[id]);
    this.lists[id] = this.runs.create(nodes.length);
    if (nodes.length > 0) this.heap.views.f64.set(nodes, this.runs.at(this.lists[id], 0) >> 3);
  }

  /** The nodes that have the tag, each once, in no stated order. */
  nodes(id: number): Float64Array {
    const entries = this.heap.views.f64;
    const first = this.runs.at(this.lists[id], 0) >> 3;
    const nodes = new Float64Array(this.runs.length(this.lists[id]));
    const isExact = nodes.length === this.counts[id];
    let found = 0;
    for (let at = first; at < first + nodes.length; at++) {
      if (isExact || this.holds(entries[at] as Handle, id)) nodes[found++] = entries[at];
    }
    const held = nodes.subarray(0, found);
    // A node that lost the tag and got it again is listed twice.
    return found === this.counts[id] ? held : held.sort().filter((node, at) => node !== held[at - 1]);
  }

  clear(): void {
    if (this.lists.length === 0) return;
    this.heap.clear();
    this.lists.fill(0);
    this.counts.fill(0);
    this.total[0] = 0;
  }
}
