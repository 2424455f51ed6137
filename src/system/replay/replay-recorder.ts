import { closeSync, fdatasync, openSync, writeFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { messageOf } from '../../../protocol/errors.ts';
import { ReplayEncoder, type ReplayEntry, replayPreamble } from '../../../protocol/replay-format.ts';
import type { StartRecord } from '../../../protocol/tick-record.ts';
import { fileError } from '../json-file.ts';
import type { Room, Stepper } from '../tick/room.ts';
import { RoomError } from '../tick/room-error.ts';
import { version } from '../version.ts';

/** Runs a room through another stepper, and appends each tick to a replay: its input before, and its hash after. */
export class ReplayRecorder implements Stepper {
  readonly room: Room;
  readonly path: string;
  private readonly inner: Stepper;
  private readonly encoder = new ReplayEncoder(crc32);
  private readonly file: number;
  private syncing: Promise<void> | undefined;
  private trouble: unknown;

  /** The file must not exist yet. */
  constructor(inner: Stepper, path: string) {
    this.inner = inner;
    this.room = inner.room;
    this.path = path;
    try {
      this.file = openSync(path, 'wx');
    } catch (error) {
      inner.close();
      throw fileError(path, error);
    }
  }

  async start(record: StartRecord): Promise<bigint> {
    const { build, definition } = this.room.game;
    const header = {
      ...record,
      ...build.fingerprints,
      engine: version,
      code: build.codeHash,
      tickRate: definition.tickRate,
    };
    this.write(replayPreamble());
    this.append({ type: 'header', header });
    return this.conclude(this.inner.start(record));
  }

  async step(record: Uint8Array): Promise<bigint> {
    this.append({ type: 'input', record });
    return this.conclude(this.inner.step(record));
  }

  /** Flushes to the disk in the background. A failure stops the room at its next tick. */
  sync(): void {
    this.syncing ??= new Promise((resolve) =>
      fdatasync(this.file, (error) => {
        this.trouble ??= error ?? undefined;
        this.syncing = undefined;
        resolve();
      }),
    );
  }

  /** Ends the replay, and closes the room even if that fails. */
  async close(): Promise<void> {
    await this.syncing;
    try {
      this.append({ type: 'end' });
      // In the background, so that other rooms do not wait for the disk.
      this.sync();
      await this.syncing;
      this.throwAnyTrouble();
    } finally {
      closeSync(this.file);
      await this.inner.close();
    }
  }

  private async conclude(tick: Promise<bigint>): Promise<bigint> {
    try {
      const hash = await tick;
      this.append({ type: 'hash', hash });
      return hash;
    } catch (error) {
      if (error instanceof RoomError) this.append({ type: 'failure', message: messageOf(error) });
      throw error;
    }
  }

  private append(entry: ReplayEntry): void {
    this.write(this.encoder.encode(entry));
  }

  /** Nothing is written after a failure, so the file is never more than cut short. */
  private write(bytes: Uint8Array): void {
    try {
      if (this.trouble === undefined) writeFileSync(this.file, bytes);
    } catch (error) {
      this.trouble = error;
    }
    this.throwAnyTrouble();
  }

  private throwAnyTrouble(): void {
    if (this.trouble !== undefined) throw fileError(this.path, this.trouble);
  }
}
