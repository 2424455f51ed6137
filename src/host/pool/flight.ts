import { EventEmitter } from 'node:events';
import type { Job } from '../../logic/jobs/job.ts';
import type { PooledRoom } from './pooled-room.ts';

/** A room's tick, by the number of its run. */
export interface Ticket {
  readonly room: PooledRoom;
  readonly run: number;
}

/** A task that the pool has handed out, as its supervisor sees it. */
export class Flight {
  tickets: readonly Ticket[];
  /** Undefined if the task has its rooms to itself. */
  readonly lane: number | undefined;
  /** Piscina ends the worker on "abort". */
  readonly signal = new EventEmitter();
  private lastPlace = '';
  private looksInPlace = 0;

  constructor(tickets: readonly Ticket[], lane: number | undefined) {
    this.tickets = tickets;
    this.lane = lane;
  }

  /** Those that nothing has settled or sent elsewhere. */
  get open(): Ticket[] {
    return this.tickets.filter(({ room, run }) => room.isRunning(run));
  }

  /** The room and the job that the worker is in. */
  get place(): { ticket: Ticket; job: Job; steps: number } | undefined {
    for (const ticket of this.tickets) {
      const place = ticket.room.isLatest(ticket.run) && ticket.room.room.scheduler.placeOf(this.lane ?? 0);
      if (place) return { ticket, ...place };
    }
    return undefined;
  }

  /** Gives a lane that stands by its room's next tick, which spares waking a worker. */
  takesOver(next: Ticket): boolean {
    const [{ room, run }] = this.tickets;
    if (this.lane === undefined || room !== next.room) return false;
    if (!room.room.scheduler.gate.hand(this.lane, run, next.run)) return false;
    this.tickets = [next];
    return true;
  }

  /** Returns how many looks before this one found the worker in the same chunk. */
  look(): number {
    const { place } = this;
    const key = place ? `${place.ticket.room.id} ${place.steps}` : '';
    this.looksInPlace = place && key === this.lastPlace ? this.looksInPlace + 1 : 0;
    this.lastPlace = key;
    return this.looksInPlace;
  }
}
