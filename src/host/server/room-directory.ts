import { randomBytes, randomInt } from 'node:crypto';
import { join } from 'node:path';
import { messageOf } from '../../../protocol/errors.ts';
import { limits } from '../../../protocol/limits.ts';
import { closeCodes } from '../../../protocol/messages.ts';
import type { LoadedGame } from '../../system/loading/game-build.ts';
import { ReplayRecorder } from '../../system/replay/replay-recorder.ts';
import type { Pool } from '../pool/pool.ts';
import type { Connection } from './connection.ts';
import { LiveRoom } from './live-room.ts';
import type { Log } from './log.ts';
import { startTickClock } from './tick-clock.ts';

/** The most that `randomInt` gives. */
const SEEDS = 2 ** 48 - 1;

export interface RoomSettings {
  readonly game: LoadedGame;
  readonly pool: Pool;
  /** Encoded. */
  readonly options: Uint8Array;
  /** Otherwise each room draws its own. */
  readonly seed: number | undefined;
  readonly replayFolder: string;
  readonly log: Log;
}

/** Opens rooms as clients ask for them, and closes them once empty. They share a clock, so they fall due together. */
export class RoomDirectory {
  private readonly settings: RoomSettings;
  private readonly rooms = new Set<LiveRoom>();
  private readonly byName = new Map<string, LiveRoom>();
  private readonly publicRooms = new Set<LiveRoom>();
  private readonly roomOf = new Map<Connection, LiveRoom>();
  private stopClock: (() => void) | undefined;

  constructor(settings: RoomSettings) {
    this.settings = settings;
  }

  /** Seats a client in the named room or any public one, or else closes it. */
  seat(connection: Connection, name: string | undefined): void {
    const candidates =
      name === undefined ? [...this.publicRooms].filter(({ isFull }) => !isFull) : [this.byName.get(name)];
    let room = candidates.find((each) => each && !each.isClosing);
    if (room ? room.isFull : this.rooms.size >= limits.rooms) {
      connection.close(closeCodes.full, room ? 'the room is full' : 'the server is full');
      return;
    }
    try {
      room ??= this.open(name);
    } catch (error) {
      this.settings.log({
        level: 'error',
        event: 'failed',
        message: `A room could not open: ${messageOf(error)}`,
      });
      connection.close(closeCodes.roomFailed, 'the room could not open');
      return;
    }
    room.seat(connection);
    this.roomOf.set(connection, room);
  }

  unseat(connection: Connection): void {
    this.roomOf.get(connection)?.unseat(connection);
    this.roomOf.delete(connection);
  }

  /** To be called once a second. */
  review(now: number): void {
    for (const room of this.rooms) {
      room.syncReplay();
      if (now - (room.emptySince ?? now) > limits.emptyRoomMs)
        room.close(closeCodes.shuttingDown, 'the room closed');
    }
  }

  async close(): Promise<void> {
    for (const room of this.rooms) room.close(closeCodes.shuttingDown, 'the server is shutting down');
    await Promise.all(Array.from(this.rooms, (room) => room.finished));
  }

  private open(name: string | undefined): LiveRoom {
    const { game, pool, options, seed = randomInt(SEEDS), replayFolder, log } = this.settings;
    // A client's choice of name never reaches the file system.
    const id = randomBytes(6).toString('hex');
    const time = new Date().toISOString().replace(/[-:]|\..*/g, '');
    const recorder = new ReplayRecorder(pool.open(game, true), join(replayFolder, `${time}-${id}.replay`));
    const room = new LiveRoom(name ?? id, recorder, { seed, options }, log);
    this.rooms.add(room);
    this.byName.set(room.name, room);
    if (name === undefined) this.publicRooms.add(room);
    this.stopClock ??= startTickClock(game.definition.tickRate, (ticks) => {
      for (const each of this.rooms) each.owe(ticks);
    });
    room.finished.then(() => this.forget(room));
    return room;
  }

  private forget(room: LiveRoom): void {
    this.rooms.delete(room);
    this.publicRooms.delete(room);
    if (this.byName.get(room.name) === room) this.byName.delete(room.name);
    if (this.rooms.size > 0) return;
    this.stopClock?.();
    this.stopClock = undefined;
  }
}
