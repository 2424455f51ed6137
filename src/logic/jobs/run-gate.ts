import { limits } from '../../../protocol/limits.ts';
import type { Carve } from '../../data/storage/memory.ts';

/** The run's number, times 256, plus the lanes inside. It is 0 between runs. */
const GATE = 0;
/** The number of the last run that came to its end. */
const ENDED = 1;
/** A word for each lane: 0, minus the run after which it stands by, or the run that it was handed. */
const FIRST_LANE = 2;

const LANE_BITS = 8;
const LANES = (1 << LANE_BITS) - 1;
const LAST_RUN = (1 << (31 - LANE_BITS)) - 1;

/** Lets lanes into one run of a graph, and keeps out any that come too late for it. */
export class RunGate {
  private readonly words: Int32Array;
  private lastRun = 0;

  constructor(carve: Carve) {
    this.words = carve('i32', FIRST_LANE + limits.workers);
  }

  /** Returns the new run's number. The one before must have ended, or been taken. */
  open(): number {
    this.lastRun = (this.lastRun % LAST_RUN) + 1;
    Atomics.store(this.words, GATE, this.lastRun << LANE_BITS);
    return this.lastRun;
  }

  /** Shuts out every other lane. It fails if any is inside, or the run is over. */
  take(run: number): boolean {
    return Atomics.compareExchange(this.words, GATE, run << LANE_BITS, 0) === run << LANE_BITS;
  }

  enter(run: number): boolean {
    for (;;) {
      const gate = Atomics.load(this.words, GATE);
      if (gate >> LANE_BITS !== run) return false;
      if (Atomics.compareExchange(this.words, GATE, gate, gate + 1) === gate) return true;
    }
  }

  /** The run stays open, even if this was its only lane. */
  stepOut(): void {
    Atomics.sub(this.words, GATE, 1);
  }

  /** For a run with nothing left to do. Returns true on the last lane out, which shuts the gate. */
  leave(): boolean {
    for (;;) {
      const gate = Atomics.load(this.words, GATE);
      const isLast = (gate & LANES) <= 1;
      if (Atomics.compareExchange(this.words, GATE, gate, isLast ? 0 : gate - 1) === gate) return isLast;
    }
  }

  /** For a lane that has left `run`: spins until it is handed another, which it returns; or loses patience, and returns 0. */
  standBy(lane: number, run: number, isPatient: () => boolean): number {
    const at = FIRST_LANE + lane;
    if (Atomics.compareExchange(this.words, at, 0, -run) !== 0) return 0;
    while (Atomics.load(this.words, at) === -run && isPatient());
    return Math.max(Atomics.exchange(this.words, at, 0), 0);
  }

  /** Fails unless the lane is standing by after `lastRun`. */
  hand(lane: number, lastRun: number, run: number): boolean {
    return Atomics.compareExchange(this.words, FIRST_LANE + lane, -lastRun, run) === -lastRun;
  }

  markEnded(run: number): void {
    Atomics.store(this.words, ENDED, run);
  }

  hasEnded(run: number): boolean {
    return Atomics.load(this.words, ENDED) === run;
  }
}
