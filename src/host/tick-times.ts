import { createHistogram } from 'node:perf_hooks';

export interface TimeSummary {
  readonly p50: number;
  readonly p99: number;
  readonly max: number;
}

const NANOSECONDS = 1e6;

/** Durations in milliseconds, to three figures, in a fixed amount of memory. */
export class TickTimes {
  private readonly histogram = createHistogram();

  add(milliseconds: number): void {
    this.histogram.record(Math.max(1, Math.round(milliseconds * NANOSECONDS)));
  }

  summary(): TimeSummary {
    const { histogram } = this;
    const shown = (nanoseconds: number): number =>
      Number((Math.min(nanoseconds, histogram.max) / NANOSECONDS).toPrecision(3));
    return {
      p50: shown(histogram.percentile(50)),
      p99: shown(histogram.percentile(99)),
      max: shown(histogram.max),
    };
  }
}
