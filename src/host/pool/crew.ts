import { createRequire } from 'node:module';
import { Piscina } from 'piscina';
import type { Flight } from './flight.ts';
import type { LaneData, LaneResult, LaneTask } from './lane-task.ts';

/** The longest that a timer takes. The deadline, and not Piscina, ends a retired crew's tasks. */
const NEVER_MS = 2 ** 31 - 1;

/** A set of workers, and the tasks that they have been given. */
export class Crew {
  readonly flights = new Set<Flight>();
  private readonly size: number;
  private readonly piscina: Piscina<LaneTask, LaneResult>;
  private readonly waiting = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  private isRetired = false;

  constructor(size: number, data: Omit<LaneData, 'waiting'>) {
    this.size = size;
    this.piscina = new Piscina({
      filename: createRequire(import.meta.url).resolve('#lane'),
      minThreads: size,
      maxThreads: size,
      recordTiming: false,
      closeTimeout: NEVER_MS,
      workerData: { ...data, waiting: this.waiting } satisfies LaneData,
    });
    // An idle worker that dies is replaced, and takes no room with it. A busy one rejects its task.
    this.piscina.on('error', () => {});
  }

  /** Gives undefined if the crew retired before the task began. */
  async run(flight: Flight, task: LaneTask): Promise<LaneResult | undefined> {
    this.flights.add(flight);
    this.countWaiting();
    try {
      return await this.piscina.run(task, { signal: flight.signal });
    } catch (error) {
      if (this.isRetired && (error as Error).cause === 'pool is closed') return undefined;
      throw error;
    } finally {
      this.flights.delete(flight);
      this.countWaiting();
    }
  }

  /** Gives back the tasks that wait, and ends once the others have. */
  retire(): Promise<void> {
    this.isRetired = true;
    return this.piscina.close({ force: true });
  }

  destroy(): Promise<void> {
    return this.piscina.destroy();
  }

  private countWaiting(): void {
    Atomics.store(this.waiting, 0, this.flights.size - this.size);
  }
}
