import type { Component, Kind } from '../../data/declarations.ts';
import type { Kernels } from '../../data/kernels.ts';
import type { NodeTable } from '../../data/node-table.ts';
import type { State } from '../../data/state.ts';
import { bytesOf, STRUCTURE } from '../../data/storage/memory.ts';
import type { Job } from '../jobs/job.ts';
import type { Handout, ScratchStore } from '../systems/scratch.ts';
import type { Workshop } from '../systems/system.ts';
import { ColliderSource } from './collider-source.ts';
import { Queries } from './queries.ts';

/** What `colliders()` was given, checked. */
export interface ColliderSources {
  readonly kinds: readonly Kind[];
  readonly axes: 2 | 3;
  readonly position: Component;
  readonly rotation: Component | undefined;
  readonly velocity: Component | undefined;
  readonly shape: Component;
  readonly mesh: Component | undefined;
}

// Words of the kernels' IndexHeader.
const ENTRIES = 0;
const AXES = 1;
const DT = 2;
const COUNT = 3;

/** About 50 µs of work, and whole nodes of the tree, so that no two chunks write one. */
const CHUNK = 16_384;

/** One room's index of colliders, and the jobs that build it. An entry is a row, counted through the kinds. */
export class ColliderIndex implements ScratchStore {
  readonly dependency: string;
  readonly sources: readonly string[];
  readonly jobs: readonly Job[];
  readonly axes: 2 | 3;
  readonly state: State;
  readonly kernels: Kernels;
  readonly memory: Uint8Array;
  readonly meshes: Uint8Array;
  private readonly kinds: readonly ColliderSource[];
  private readonly queries = new Queries(this);
  private readonly header: Uint32Array;
  /** By kind, as of the last build. */
  private readonly firstEntries: Uint32Array;

  constructor(dependency: string, sources: ColliderSources, meshes: Uint8Array, workshop: Workshop) {
    const { state, carve, dt } = workshop;
    const { kernels } = state;
    const capacity = sources.kinds.reduce((sum, { max }) => sum + max, 0);
    this.dependency = dependency;
    this.axes = sources.axes;
    this.state = state;
    this.kernels = kernels;
    this.meshes = meshes;
    this.header = carve('u32', kernels.colliderBytes(capacity) / Uint32Array.BYTES_PER_ELEMENT);
    this.memory = bytesOf(this.header);
    this.firstEntries = carve('u32', sources.kinds.length);
    this.kinds = sources.kinds.map((kind) => new ColliderSource(state.table(kind), sources, workshop));
    this.sources = [STRUCTURE, ...this.kinds.flatMap(({ dependencies }) => dependencies)];

    const { memory } = this;
    const [dtBits] = new Uint32Array(Float32Array.of(dt).buffer);
    // A small index is built by the first job alone, which spares a small room three hand-overs.
    const isSmall = (): boolean => this.entries <= CHUNK;
    const later = [
      { stage: 'sort', prepare: () => 1, run: () => kernels.sortColliders(memory, meshes) },
      {
        stage: 'leaves',
        prepare: () => Math.ceil(this.count / CHUNK),
        run: (chunk: number) =>
          kernels.fillColliderLeaves(memory, meshes, chunk * CHUNK, (chunk + 1) * CHUNK),
      },
      { stage: 'branches', prepare: () => 1, run: () => kernels.fillColliderBranches(memory, meshes) },
    ];
    const gather = {
      stage: 'gather',
      prepare: (): number => {
        this.begin(dtBits);
        return isSmall() ? 1 : Math.ceil(this.entries / CHUNK);
      },
      run: (chunk: number): void => {
        this.gather(chunk * CHUNK, (chunk + 1) * CHUNK);
        for (const stage of isSmall() ? later : []) stage.run(0);
      },
    };
    this.jobs = [
      { ...gather, owner: dependency, reads: this.sources, writes: [dependency] },
      ...later.map((stage) => ({
        ...stage,
        owner: dependency,
        reads: [STRUCTURE],
        writes: [dependency],
        prepare: () => (isSmall() ? 0 : stage.prepare()),
      })),
    ];
  }

  get entries(): number {
    return this.header[ENTRIES];
  }

  /** The entries that take part. */
  get count(): number {
    return this.header[COUNT];
  }

  /** The entry of a table's row 0, unless the table is not among the kinds. */
  firstEntryOf(table: NodeTable | undefined): number | undefined {
    return this.firstEntries[this.kinds.findIndex((kind) => kind.table === table)];
  }

  hand(): Handout {
    return { value: this.queries };
  }

  private begin(dtBits: number): void {
    const { header } = this;
    header[ENTRIES] = 0;
    header[AXES] = this.axes;
    header[DT] = dtBits;
    for (const [index, { table }] of this.kinds.entries()) {
      this.firstEntries[index] = header[ENTRIES];
      header[ENTRIES] += table.count;
    }
  }

  private gather(startEntry: number, endEntry: number): void {
    for (const [index, kind] of this.kinds.entries()) {
      const first = this.firstEntries[index];
      const start = Math.max(startEntry - first, 0);
      const end = Math.min(endEntry - first, kind.table.count);
      if (start < end) kind.gather(this, first, start, end);
    }
  }
}
