import type { Carve } from '../../data/storage/memory.ts';
import { type Job, prerequisitesOf } from './job.ts';

/** Words in a cache line. Counters that different lanes hammer are kept this far apart. */
const LINE = 16;

// Words of the header.
/** The run's number, times 256, plus the lanes inside. It is 0 between runs. */
const GATE = 0;
const JOBS_LEFT = 1;
const FAILED = 2;
const SLEEPERS = 3;
/** Goes up whenever there may be something new to do. */
const SIGNAL = 4;

// Words of each job.
const AWAITED = 0;
/** 0 until the job is ready. */
const CHUNKS = 1;
const CLAIMED = 2;
const FINISHED = 3;

const LANE_BITS = 8;
const LANES = (1 << LANE_BITS) - 1;
const LAST_RUN = (1 << (31 - LANE_BITS)) - 1;
/** About 50 µs: long enough to cover a chunk's tail, and short enough not to starve a busy machine. */
const SPINS = 5000;

/** Called on the lane where a job threw, for the first failure of a run. */
export type OnFailure = (job: Job, error: unknown) => void;

/**
 * Runs a graph of jobs on any number of lanes, which claim chunks with atomics in shared memory.
 * Any one lane can finish a run alone, so a lane that comes late or never holds nothing up.
 */
export class Scheduler {
  private readonly jobs: readonly Job[];
  private readonly awaitedCounts: readonly number[];
  private readonly dependants: number[][];
  private readonly header: Int32Array;
  private readonly counters: Int32Array;
  private readonly onFailure: OnFailure;
  private lastRun = 0;

  constructor(jobs: readonly Job[], carve: Carve, onFailure: OnFailure) {
    this.jobs = jobs;
    this.onFailure = onFailure;
    this.header = carve('i32', LINE);
    this.counters = carve('i32', LINE * jobs.length);
    const prerequisites = prerequisitesOf(jobs);
    this.awaitedCounts = prerequisites.map((awaited) => awaited.length);
    this.dependants = jobs.map(() => []);
    for (const [job, awaited] of prerequisites.entries()) {
      for (const earlier of awaited) this.dependants[earlier].push(job);
    }
  }

  /** Runs every job on this thread, in list order and without atomics. */
  runAlone(): void {
    for (const job of this.jobs) {
      try {
        for (let chunk = 0, chunks = job.prepare(); chunk < chunks; chunk++) job.run(chunk);
      } catch (error) {
        this.onFailure(job, error);
        return;
      }
    }
  }

  /** Opens a run for lanes to join, and returns its number. The one before must have closed. */
  open(): number {
    const { header, counters } = this;
    counters.fill(0);
    for (const [job, count] of this.awaitedCounts.entries()) counters[job * LINE + AWAITED] = count;
    header[JOBS_LEFT] = this.jobs.length;
    header[FAILED] = 0;
    this.lastRun = (this.lastRun % LAST_RUN) + 1;
    Atomics.store(header, GATE, this.lastRun << LANE_BITS);
    return this.lastRun;
  }

  /** Works on a run until it is over. Returns true on the last lane to leave, when nothing touches the room. */
  join(run: number): boolean {
    const lanesBefore = this.enter(run);
    if (lanesBefore < 0) return false;
    if (lanesBefore === 0) {
      for (const [job, count] of this.awaitedCounts.entries()) {
        if (count === 0) this.release(job);
      }
    }
    const { header } = this;
    for (;;) {
      const signal = Atomics.load(header, SIGNAL);
      if (Atomics.load(header, JOBS_LEFT) === 0 || Atomics.load(header, FAILED) !== 0) return this.leave();
      if (!this.work()) this.wait(signal);
    }
  }

  /** Makes every lane leave. Returns false if the run had failed already. */
  abort(): boolean {
    const isFirst = Atomics.exchange(this.header, FAILED, 1) === 0;
    this.signal();
    return isFirst;
  }

  /** Returns how many lanes were inside, or −1 if the run is over. */
  private enter(run: number): number {
    for (;;) {
      const gate = Atomics.load(this.header, GATE);
      if (gate >> LANE_BITS !== run) return -1;
      if (Atomics.compareExchange(this.header, GATE, gate, gate + 1) === gate) return gate & LANES;
    }
  }

  private leave(): boolean {
    for (;;) {
      const gate = Atomics.load(this.header, GATE);
      const isLast = (gate & LANES) <= 1;
      if (Atomics.compareExchange(this.header, GATE, gate, isLast ? 0 : gate - 1) === gate) return isLast;
    }
  }

  /** Runs chunks of the earliest job that has any left. Returns false if none has. */
  private work(): boolean {
    const { counters, header, jobs } = this;
    for (let job = 0; job < jobs.length; job++) {
      const at = job * LINE;
      const chunks = Atomics.load(counters, at + CHUNKS);
      if (chunks === 0 || Atomics.load(counters, at + CLAIMED) >= chunks) continue;
      let done = 0;
      try {
        for (let chunk = Atomics.add(counters, at + CLAIMED, 1); chunk < chunks; done++) {
          jobs[job].run(chunk);
          if (Atomics.load(header, FAILED) !== 0) return true;
          chunk = Atomics.add(counters, at + CLAIMED, 1);
        }
      } catch (error) {
        this.fail(job, error);
        return true;
      }
      if (done > 0 && Atomics.add(counters, at + FINISHED, done) + done === chunks) this.finish(job);
      return true;
    }
    return false;
  }

  /** Prepares a job that waits for nothing more. */
  private release(job: number): void {
    let chunks: number;
    try {
      chunks = this.jobs[job].prepare();
    } catch (error) {
      this.fail(job, error);
      return;
    }
    if (chunks === 0) {
      this.finish(job);
      return;
    }
    Atomics.store(this.counters, job * LINE + CHUNKS, chunks);
    this.signal();
  }

  private finish(job: number): void {
    for (const dependant of this.dependants[job]) {
      if (Atomics.sub(this.counters, dependant * LINE + AWAITED, 1) === 1) this.release(dependant);
    }
    if (Atomics.sub(this.header, JOBS_LEFT, 1) === 1) this.signal();
  }

  private fail(job: number, error: unknown): void {
    if (this.abort()) this.onFailure(this.jobs[job], error);
  }

  private signal(): void {
    Atomics.add(this.header, SIGNAL, 1);
    if (Atomics.load(this.header, SLEEPERS) > 0) Atomics.notify(this.header, SIGNAL);
  }

  private wait(signal: number): void {
    const { header } = this;
    for (let spin = 0; spin < SPINS; spin++) {
      if (Atomics.load(header, SIGNAL) !== signal) return;
    }
    Atomics.add(header, SLEEPERS, 1);
    Atomics.wait(header, SIGNAL, signal);
    Atomics.sub(header, SLEEPERS, 1);
  }
}
