import { ShoalError } from '../../../protocol/errors.ts';

export interface Failure {
  /** Such as `system "swim"` or `onJoin`. */
  readonly owner: string;
  readonly tick: number;
  readonly reason: string;
}

/** A tick could not finish. Its room is stopped, and no other is affected. */
export class RoomError extends ShoalError {
  override name = 'RoomError';
  readonly owner: string;
  readonly tick: number;

  constructor({ owner, tick, reason }: Failure) {
    super(`${owner} failed at tick ${tick}: ${reason}`);
    this.owner = owner;
    this.tick = tick;
  }
}

/** Carries an error out of a job that runs code on another's behalf, as the tick's first and last jobs do. */
export class Blame {
  readonly owner: string;
  readonly error: unknown;

  constructor(owner: string, error: unknown) {
    this.owner = owner;
    this.error = error;
  }

  static on<T>(owner: string, action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw error instanceof Blame ? error : new Blame(owner, error);
    }
  }
}
