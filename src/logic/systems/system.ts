import type { Component, GameEvent, Kind, Resource } from '../../data/declarations.ts';
import type { State } from '../../data/state.ts';
import type { Carve } from '../../data/storage/memory.ts';
import type { Job } from '../jobs/job.ts';
import type { Queue } from './queue.ts';
import type { QueueBuffer } from './queue-buffer.ts';

/** What a system builds its jobs from, on each thread that runs its room. */
export interface Workshop {
  readonly state: State;
  /** For scratch that the system's jobs share. */
  readonly carve: Carve;
  readonly dt: number;
  readonly queue: Queue;
  readonly queueBuffer: QueueBuffer;
}

export interface Plan {
  readonly jobs: readonly Job[];
  /** Jobs that reorder rows. They run once every system is done. */
  readonly afterwards?: readonly Job[];
}

/** A step of the game's tick, written in TypeScript or native. */
export interface System {
  readonly declares: 'system';
  readonly name: string;
  /** What the game must list for the system to run. */
  readonly uses: readonly (Kind | Resource | GameEvent | Component)[];
  plan(workshop: Workshop): Plan;
}

export function ownerOf(system: { readonly name: string }): string {
  return `system "${system.name}"`;
}
