import { SingleBar } from 'cli-progress';

const STEPS = 1000;
/** Work that is over sooner gets no bar. */
const QUIET_MS = 300;

/** Runs `work` with a progress bar, if standard error is a terminal. */
export async function withProgress<T>(
  label: string,
  work: (onProgress: (fraction: number) => void) => Promise<T>,
): Promise<T> {
  const bar = new SingleBar({
    format: `${label} {bar} {percentage}%`,
    clearOnComplete: true,
    barCompleteChar: '█',
    barIncompleteChar: '░',
  });
  const started = performance.now();
  try {
    return await work((fraction) => {
      if (bar.isActive) bar.update(fraction * STEPS);
      else if (process.stderr.isTTY && performance.now() - started > QUIET_MS)
        bar.start(STEPS, fraction * STEPS);
    });
  } finally {
    bar.stop();
  }
}
