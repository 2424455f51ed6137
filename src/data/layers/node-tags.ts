import type { Guid } from '../../../protocol/guid.ts';
import type { Heap } from '../storage/heap.ts';
import type { Carve } from '../storage/memory.ts';
import { Sequences } from '../storage/sequences.ts';
import type { DormantColumn, Table } from '../table.ts';
import type { GuidPool } from './guid-pool.ts';
import type { Layout } from './layout.ts';
import { PairLists } from './pair-lists.ts';
import type { TagIndex } from './tag-index.ts';

/** The tags of a table's nodes: for each, a sorted run of 16-bit ids. A run has a length, so no id is reserved. */
export class NodeTags {
  private readonly table: Table;
  private readonly column: DormantColumn<'u32'>;
  /** The tags that the layout lacks, keyed by their numbers in the pool. */
  private readonly unresolved: PairLists;
  private readonly runs: Sequences;
  private readonly ids: Uint16Array;
  private readonly layout: Layout;
  private readonly pool: GuidPool;
  private readonly index: TagIndex;

  constructor(table: Table, carve: Carve, heap: Heap, layout: Layout, pool: GuidPool, index: TagIndex) {
    this.table = table;
    this.column = table.addDormantColumn('u32', carve);
    this.unresolved = new PairLists(table.addDormantColumn('u32', carve), heap);
    this.runs = new Sequences(heap, Uint16Array.BYTES_PER_ELEMENT);
    this.ids = heap.views.u16;
    this.layout = layout;
    this.pool = pool;
    this.index = index;
  }

  has(row: number, id: number): boolean {
    return this.runs.search(this.column.array[row], this.ids, id) >= 0;
  }

  /** A tag that the layout lacks is kept, though the node does not have it meanwhile. */
  add(row: number, guid: Guid): void {
    const id = this.layout.tagId(guid);
    if (id === undefined) {
      this.unresolved.set(row, this.pool.intern(guid), 0);
      return;
    }
    const position = this.runs.search(this.column.array[row], this.ids, id);
    if (position >= 0) return;
    const run = this.runs.insert(this.column.array[row], ~position);
    this.ids[this.runs.at(run, ~position) >> 1] = id;
    this.column.set(row, run);
    this.index.added(id, this.table.handleAt(row));
  }

  remove(row: number, guid: Guid): void {
    const id = this.layout.tagId(guid);
    if (id === undefined) {
      const number = this.pool.find(guid);
      if (number !== undefined) this.unresolved.delete(row, number);
      return;
    }
    const position = this.runs.search(this.column.array[row], this.ids, id);
    if (position >= 0) this.removeAt(row, position);
  }

  /** The tags that the node has, in id order. */
  guids(row: number): Guid[] {
    const guids: Guid[] = [];
    this.forEach(row, (id) => guids.push(this.layout.tags[id].id));
    return guids;
  }

  /** With those that the layout lacks, in order. */
  references(row: number): Guid[] {
    if (this.unresolved.isEmpty(row)) return this.guids(row);
    return [
      ...this.guids(row),
      ...this.unresolved.entries(row).map(([number]) => this.pool.guid(number)),
    ].sort();
  }

  /** Takes every tag from a node that is about to go. */
  release(row: number): void {
    this.unresolved.clear(row);
    if (!this.column.isAwake) return;
    for (let left = this.runs.length(this.column.array[row]); left > 0; left--) this.removeAt(row, left - 1);
  }

  /** Tells an empty index of every tag. */
  reindex(): void {
    if (!this.column.isAwake) return;
    for (let row = 0; row < this.table.count; row++) {
      this.forEach(row, (id) => this.index.added(id, this.table.handleAt(row)));
    }
  }

  private forEach(row: number, visit: (id: number) => void): void {
    const run = this.column.array[row];
    const first = this.runs.at(run, 0) >> 1;
    for (let at = first; at < first + this.runs.length(run); at++) visit(this.ids[at]);
  }

  private removeAt(row: number, position: number): void {
    const run = this.column.array[row];
    const id = this.ids[this.runs.at(run, position) >> 1];
    this.column.set(row, this.runs.remove(run, position));
    this.index.removed(id);
  }
}
