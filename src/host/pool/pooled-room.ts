import { messageOf } from '../../../protocol/errors.ts';
import type { StartRecord } from '../../../protocol/tick-record.ts';
import type { Kernels } from '../../data/kernels.ts';
import { Memory } from '../../data/storage/memory.ts';
import type { LoadedGame } from '../../system/loading/game-build.ts';
import { Room, type Stepper } from '../../system/tick/room.ts';
import { RoomError } from '../../system/tick/room-error.ts';
import { ALONE, type RoomDescription } from './lane-task.ts';

/** Below this much work in a tick, waking more workers costs more than it saves. */
const LARGE_TICK_MS = 0.25;
/** How much of the estimate of a room's work each tick replaces. */
const SMOOTHING = 0.25;

interface PoolLink {
  dispatch(room: PooledRoom): void;
  closed(): void;
}

interface Pending {
  run: number;
  lanes: number;
  resolve(hash: bigint): void;
  reject(error: unknown): void;
}

/** The main thread's end of a room whose ticks run on the pool, one at a time. */
export class PooledRoom implements Stepper {
  readonly id: number;
  readonly room: Room;
  readonly description: RoomDescription;
  /** No worker has heard of it yet. */
  isNew = true;
  private readonly memory = new Memory();
  private readonly pool: PoolLink;
  private pending: Pending | undefined;
  private workMs = 0;

  constructor(id: number, game: LoadedGame, kernels: Kernels, isServed: boolean, pool: PoolLink) {
    this.id = id;
    this.room = Room.build(game, kernels, this.memory, isServed);
    this.room.isOpen[0] = 1;
    this.description = { id, buildId: game.build.id, blocks: this.memory.blocks, isServed };
    this.pool = pool;
  }

  /** This decides only how many lanes a tick gets, which no result depends on. */
  get isLarge(): boolean {
    return this.workMs > LARGE_TICK_MS;
  }

  start(record: StartRecord): Promise<bigint> {
    return this.step(record);
  }

  step(record: StartRecord | Uint8Array): Promise<bigint> {
    return new Promise((resolve, reject) => {
      this.room.post(record);
      this.pending = { run: ALONE, lanes: 1, resolve, reject };
      this.pool.dispatch(this);
    });
  }

  close(): void {
    this.room.isOpen[0] = 0;
    this.memory.release(this.room.state.kernels);
    this.pool.closed();
  }

  /** Opens the pending tick to several lanes, and returns the run for them to join. */
  share(lanes: number): number {
    const pending = this.pending as Pending;
    pending.lanes = lanes;
    pending.run = this.room.scheduler.open();
    return pending.run;
  }

  isRunning(run: number): boolean {
    return this.pending?.run === run;
  }

  finish(run: number, milliseconds: number): void {
    const pending = this.settle(run);
    if (!pending) return;
    this.workMs += SMOOTHING * (milliseconds * pending.lanes - this.workMs);
    this.isNew = false;
    try {
      this.room.throwAnyFailure();
      pending.resolve(this.room.hash.value);
    } catch (error) {
      pending.reject(error);
    }
  }

  /** A worker died with the tick half done. Other lanes may be waiting for its chunk. */
  abandon(run: number, error: unknown): void {
    const pending = this.settle(run);
    if (!pending) return;
    this.room.scheduler.abort();
    pending.reject(
      new RoomError({ owner: 'a worker', tick: this.room.state.tick, reason: messageOf(error) }),
    );
  }

  private settle(run: number): Pending | undefined {
    if (!this.isRunning(run)) return undefined;
    const { pending } = this;
    this.pending = undefined;
    return pending;
  }
}
