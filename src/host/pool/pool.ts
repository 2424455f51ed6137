import { availableParallelism } from 'node:os';
import { messageOf, ShoalError } from '../../../protocol/errors.ts';
import { limits } from '../../../protocol/limits.ts';
import { checkInteger, checkPositive } from '../../data/definition-check.ts';
import type { Kernels } from '../../data/kernels.ts';
import type { LoadedGame, Report } from '../../system/loading/game-build.ts';
import { loadKernels } from '../addon.ts';
import { Crew } from './crew.ts';
import { Flight, type Ticket } from './flight.ts';
import { type LaneResult, type LaneTask, type Span, STEPPED_OUT, UNKNOWN_ROOM } from './lane-task.ts';
import { PooledRoom } from './pooled-room.ts';

export interface PoolSettings {
  /** One a core unless given. */
  readonly workers?: number;
  /** Seconds that one call of a system or hook may take before its room is stopped; 5 unless given. */
  readonly deadline?: number;
}

// How much a task says. It is sent again, saying more, each time that its worker does not know a room.
const BRIEF = 0;
const WITH_BUILDS = 2;

/** The deadline is counted in looks, so a machine that sleeps, or a debugger, uses none of it up. */
const LOOK_MS = 25;
/** Once every worker has been in one chunk for this long, tasks that wait go to new workers. */
const RELIEF_MS = 200;
/** `onStart` may have millions of nodes to make. */
const DEADLINES_TO_START = 12;

/** Runs the ticks of any number of rooms. A large room takes every worker, and small ones share a task. */
export class Pool {
  readonly workers: number;
  readonly kernels: Kernels;
  private readonly deadlineMs: number;
  private readonly onSpans: ((spans: readonly Span[]) => void) | undefined;
  /** The one that gets new tasks, and any retired ones that are still stuck. */
  private readonly crews = new Set<Crew>();
  private crew: Crew;
  private readonly reports = new Map<string, Report>();
  private readonly due: Ticket[] = [];
  private supervisor: NodeJS.Timeout | undefined;
  private openedRooms = 0;
  private closedRooms = 0;

  /** With `onSpans`, workers time every chunk. */
  constructor(
    settings: PoolSettings = {},
    kernels = loadKernels(),
    onSpans?: (spans: readonly Span[]) => void,
  ) {
    const {
      workers = Math.min(availableParallelism(), limits.workers),
      deadline = limits.deadlineMs / 1000,
    } = settings;
    checkInteger('workers', workers, 1, limits.workers);
    checkPositive('deadline', deadline);
    this.workers = workers;
    this.kernels = kernels;
    this.deadlineMs = 1000 * deadline;
    this.onSpans = onSpans;
    this.crew = this.hire();
  }

  /** With `isServed`, each tick also encodes frames for clients. */
  open(game: LoadedGame, isServed = false): PooledRoom {
    this.reports.set(game.build.id, game.report);
    return new PooledRoom(++this.openedRooms, game, this.kernels, isServed, {
      dispatch: (room) => this.dispatch(room),
      closed: () => this.closedRooms++,
    });
  }

  async close(): Promise<void> {
    clearInterval(this.supervisor);
    await Promise.all(Array.from(this.crews, (crew) => crew.destroy()));
  }

  private hire(): Crew {
    const crew = new Crew(this.workers, { simd: this.kernels.simd, isTraced: this.onSpans !== undefined });
    this.crews.add(crew);
    return crew;
  }

  private dispatch(room: PooledRoom): void {
    if (room.isLarge) {
      const ticket = { room, run: room.openRun(this.workers) };
      const standing = [...this.crew.flights].filter((flight) => flight.takesOver(ticket));
      for (let lane = 0; lane < this.workers; lane++) {
        if (!standing.some((flight) => flight.lane === lane)) this.send([ticket], lane, BRIEF);
      }
    } else if (this.due.push({ room, run: room.openRun() }) === 1) {
      queueMicrotask(() => this.sendDue());
    }
  }

  private sendDue(): void {
    const tickets = this.due.splice(0);
    const perTask = Math.ceil(tickets.length / this.workers);
    for (let first = 0; first < tickets.length; first += perTask)
      this.send(tickets.slice(first, first + perTask), undefined, BRIEF);
  }

  private send(tickets: readonly Ticket[], lane: number | undefined, detail: number): void {
    if (tickets.length === 0) return;
    const rooms = tickets.map(({ room }) => room);
    const described = rooms.filter((room) => detail > BRIEF || room.isNew);
    const task: LaneTask = {
      rooms: rooms.map(({ id }) => id),
      runs: tickets.map(({ run }) => run),
      lane,
      isHurried: rooms[0].isHurried,
      closedRooms: this.closedRooms,
      descriptions: described.length > 0 ? described.map(({ description }) => description) : undefined,
      builds: detail === WITH_BUILDS ? [...new Set(rooms.map(({ room }) => room.game.build))] : undefined,
    };
    const flight = new Flight(tickets, lane);
    for (const room of rooms) room.countTasks(1);
    this.supervisor ??= setInterval(() => this.supervise(), LOOK_MS);
    const settle = (): void => {
      for (const room of rooms) room.countTasks(-1);
    };
    this.crew
      .run(flight, task)
      .then(
        (result) => (result ? this.receive(flight, detail, result) : this.send(flight.open, lane, detail)),
        (error: unknown) => this.salvage(flight, error),
      )
      .finally(settle);
  }

  private receive(flight: Flight, detail: number, { outcomes, notes = [], spans }: LaneResult): void {
    const { tickets, lane } = flight;
    for (const note of notes) this.reports.get(note.build)?.(note);
    if (spans) this.onSpans?.(spans);
    const withOutcome = (outcome: number): Ticket[] =>
      tickets.filter(({ room, run }, index) => outcomes[index] === outcome && room.isRunning(run));
    this.send(withOutcome(UNKNOWN_ROOM), lane, detail + 1);
    this.send(withOutcome(STEPPED_OUT), lane, BRIEF);
    for (const [index, { room, run }] of tickets.entries()) {
      if (outcomes[index] >= 0) room.finish(run, outcomes[index]);
    }
  }

  /** The worker died or was ended. Only the room that it was in is lost. */
  private salvage(flight: Flight, error: unknown): void {
    const { place } = flight;
    const lost = place ? [place.ticket] : flight.open;
    for (const { room, run } of lost)
      room.abandon(run, place?.job.owner ?? 'a worker', new ShoalError(messageOf(error)));
    this.rescue(flight);
  }

  /** Settles the rooms that a stuck or dead worker has finished, and sends those that it has not begun to others. */
  private rescue(flight: Flight): void {
    if (flight.lane !== undefined) return;
    for (const { room, run } of flight.open) {
      const { gate } = room.room.scheduler;
      if (gate.hasEnded(run)) room.finish(run);
      else if (gate.take(run)) this.dispatch(room);
    }
  }

  private supervise(): void {
    const { crew } = this;
    const flights = [...this.crews].flatMap((each) => [...each.flights]);
    let stuckWorkers = 0;
    for (const flight of flights) {
      const stuckMs = LOOK_MS * flight.look();
      const place = stuckMs > 0 && flight.place;
      if (!place) continue;
      this.rescue(flight);
      if (stuckMs >= RELIEF_MS && crew.flights.has(flight)) stuckWorkers++;
      const { room, run } = place.ticket;
      const allowedMs = this.deadlineMs * (room.isNew ? DEADLINES_TO_START : 1);
      if (stuckMs < allowedMs) continue;
      const reason = `it did not return within ${allowedMs / 1000} s; look for an endless loop, or raise --deadline`;
      room.abandon(run, place.job.owner, new ShoalError(reason));
      flight.signal.emit('abort');
    }
    if (stuckWorkers >= this.workers && crew.flights.size > stuckWorkers) {
      this.crew = this.hire();
      crew.retire().then(() => this.crews.delete(crew));
    }
    if (flights.length > 0) return;
    clearInterval(this.supervisor);
    this.supervisor = undefined;
  }
}
