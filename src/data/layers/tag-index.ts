import { ShoalError } from '../../../protocol/errors.ts';
import type { Handle } from '../../../protocol/handle.ts';
import { limits } from '../../../protocol/limits.ts';
import { Heap } from '../storage/heap.ts';
import type { Carve } from '../storage/memory.ts';
import { Sequences } from '../storage/sequences.ts';

const HANDLE_BYTES = 8;
/** A list may be four times as large as it needs, and as much again may be gaps and copies. */
const BYTES_A_TAGGING = 8 * HANDLE_BYTES;
const BYTES_A_TAG = 256;

/** For each tag, the nodes that have it. This is scratch: no result depends on a list's order. */
export class TagIndex {
  /** Beside each 16-bit tag id on the room's heap, where its node is in that tag's list. */
  readonly places: Uint32Array;
  private readonly heap: Heap;
  private readonly handles: Float64Array;
  private readonly runs: Sequences;
  private readonly lists: Uint32Array;
  private readonly total: Uint32Array;

  constructor(carve: Carve, tags: number, nodes: number, heapBytes: number) {
    this.total = carve('u32', 1);
    this.lists = carve('u32', tags);
    this.places = carve('u32', tags > 0 ? Math.ceil(heapBytes / Uint16Array.BYTES_PER_ELEMENT) : 0);
    this.heap = new Heap(
      carve,
      BYTES_A_TAGGING * Math.min(tags * nodes, limits.taggings) + BYTES_A_TAG * tags,
    );
    this.handles = this.heap.views.f64;
    this.runs = new Sequences(this.heap, HANDLE_BYTES);
  }

  /** Returns the node's place in the list. */
  add(id: number, node: Handle): number {
    if (this.total[0] === limits.taggings)
      throw new ShoalError(`a room's nodes may have ${limits.taggings} tags in all`);
    const place = this.runs.length(this.lists[id]);
    const run = this.runs.insert(this.lists[id], place);
    this.handles[this.runs.at(run, place) >> 3] = node;
    this.lists[id] = run;
    this.total[0]++;
    return place;
  }

  /** The list's last node takes the place. Returns that node, or 0 if the place was the last. */
  remove(id: number, place: number): Handle | 0 {
    const { runs, handles } = this;
    const run = this.lists[id];
    const last = runs.length(run) - 1;
    const moved = handles[runs.at(run, last) >> 3] as Handle;
    handles[runs.at(run, place) >> 3] = moved;
    this.lists[id] = runs.remove(run, last);
    this.total[0]--;
    return place === last ? 0 : moved;
  }

  /** A view, valid until the tag is next added or removed. */
  nodes(id: number): Float64Array {
    const first = this.runs.at(this.lists[id], 0) >> 3;
    return this.handles.subarray(first, first + this.runs.length(this.lists[id]));
  }

  clear(): void {
    if (this.total[0] === 0) return;
    this.heap.clear();
    this.lists.fill(0);
    this.total[0] = 0;
  }
}
