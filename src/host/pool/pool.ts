import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { Piscina } from 'piscina';
import { limits } from '../../../protocol/limits.ts';
import { checkInteger } from '../../data/definition-check.ts';
import type { Kernels } from '../../data/kernels.ts';
import type { LoadedGame, Report } from '../../system/loading/game-build.ts';
import { loadKernels } from '../addon.ts';
import { ALONE, type LaneData, type LaneResult, type LaneTask, UNKNOWN_ROOM } from './lane-task.ts';
import { PooledRoom } from './pooled-room.ts';

// How much a task says. It is sent again, saying more, each time that its worker does not know a room.
const BRIEF = 0;
const WITH_BUILDS = 2;

/** Runs the ticks of any number of rooms. A large room takes every worker, and small ones share a task. */
export class Pool {
  readonly workers: number;
  readonly kernels: Kernels;
  private readonly piscina: Piscina<LaneTask, LaneResult>;
  private readonly whereabouts: Int32Array;
  private readonly reports = new Map<string, Report>();
  private readonly due: PooledRoom[] = [];
  private openedRooms = 0;
  private closedRooms = 0;

  constructor(workers = Math.min(availableParallelism(), limits.workers), kernels = loadKernels()) {
    checkInteger('workers', workers, 1, limits.workers);
    this.workers = workers;
    this.kernels = kernels;
    this.whereabouts = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT * (1 + workers)));
    this.piscina = new Piscina({
      filename: createRequire(import.meta.url).resolve('#lane'),
      minThreads: workers,
      maxThreads: workers,
      recordTiming: false,
      workerData: { simd: kernels.simd, whereabouts: this.whereabouts } satisfies LaneData,
    });
    // An idle worker that dies is replaced, and takes no room with it. A busy one rejects its task.
    this.piscina.on('error', () => {});
  }

  /** The ids of the rooms that workers are in right now. */
  get busyRooms(): number[] {
    return [...this.whereabouts.subarray(1)].filter((id) => id !== 0);
  }

  /** With `isServed`, each tick also encodes frames for clients. */
  open(game: LoadedGame, isServed = false): PooledRoom {
    this.reports.set(game.build.id, game.report);
    return new PooledRoom(++this.openedRooms, game, this.kernels, isServed, {
      dispatch: (room) => this.dispatch(room),
      closed: () => this.closedRooms++,
    });
  }

  close(): Promise<void> {
    return this.piscina.destroy();
  }

  private dispatch(room: PooledRoom): void {
    if (room.isLarge && this.workers > 1) {
      const run = room.share(this.workers);
      for (let lane = 0; lane < this.workers; lane++) this.send([room], run, BRIEF);
    } else if (this.due.push(room) === 1) {
      queueMicrotask(() => this.sendDue());
    }
  }

  private sendDue(): void {
    const rooms = this.due.splice(0);
    const perTask = Math.ceil(rooms.length / this.workers);
    for (let first = 0; first < rooms.length; first += perTask)
      this.send(rooms.slice(first, first + perTask), ALONE, BRIEF);
  }

  private send(rooms: readonly PooledRoom[], run: number, detail: number): void {
    const described = rooms.filter((room) => detail > BRIEF || room.isNew);
    const task: LaneTask = {
      rooms: rooms.map(({ id }) => id),
      run,
      closedRooms: this.closedRooms,
      descriptions: described.length > 0 ? described.map(({ description }) => description) : undefined,
      builds: detail === WITH_BUILDS ? [...new Set(rooms.map(({ room }) => room.game.build))] : undefined,
    };
    this.piscina.run(task).then(
      (result) => this.receive(rooms, run, detail, result),
      (error: unknown) => {
        for (const room of rooms) room.abandon(run, error);
      },
    );
  }

  private receive(
    rooms: readonly PooledRoom[],
    run: number,
    detail: number,
    { outcomes, notes = [] }: LaneResult,
  ): void {
    for (const note of notes) this.reports.get(note.build)?.(note);
    const unknown = rooms.filter((room, index) => outcomes[index] === UNKNOWN_ROOM && room.isRunning(run));
    if (unknown.length > 0) this.send(unknown, run, detail + 1);
    for (const [index, room] of rooms.entries()) {
      if (outcomes[index] >= 0) room.finish(run, outcomes[index]);
    }
  }
}
