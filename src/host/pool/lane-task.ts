import type { GameBuild, Note } from '../../system/loading/game-build.ts';

/** All that a worker needs to build its own views of a room. */
export interface RoomDescription {
  readonly id: number;
  readonly buildId: string;
  readonly blocks: readonly SharedArrayBuffer[];
  readonly isServed: boolean;
}

/** The run of a task whose rooms it has to itself. */
export const ALONE = 0;

/** One lane: either a share of one room's tick, or the whole ticks of several small rooms. */
export interface LaneTask {
  readonly rooms: readonly number[];
  /** The scheduler's run to join, or ALONE. */
  readonly run: number;
  /** How many rooms the pool has closed so far. When it changes, the worker looks for rooms to forget. */
  readonly closedRooms: number;
  /** Sent with a room's first tick, and to a worker that turns out not to know the room. */
  readonly descriptions?: readonly RoomDescription[];
  /** Sent only to a worker that still does not know the room, since a build can be large. */
  readonly builds?: readonly GameBuild[];
}

/** What became of a room in a task, unless its tick ended there. */
export const UNKNOWN_ROOM = -1;
export const ENDED_ELSEWHERE = -2;

export interface LaneResult {
  /** For each room, the milliseconds that the lane spent on a tick which it ended, or one of the above. */
  readonly outcomes: readonly number[];
  readonly notes?: readonly (Note & { readonly build: string })[];
}

export interface LaneData {
  readonly simd: string;
  /** The first word counts the workers that have started. Then each has a word: the room it is in, or 0. */
  readonly whereabouts: Int32Array;
}
