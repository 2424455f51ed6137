import { type LoadTestOptions, loadTest } from '../load-test.ts';
import { counted, exitCodes, type Outcome } from './outcome.ts';
import { withProgress } from './progress.ts';

export async function loadCommand(url: string, flags: LoadTestOptions): Promise<Outcome> {
  const result = await withProgress('Playing', (onProgress) => loadTest(url, { ...flags, onProgress }));
  const { joined, refused, mismatched, errors, reasons } = result;
  const lines = [
    `${joined} joined, ${refused} refused, ${counted(errors, 'error')}`,
    `Each client got ${result.framesPerClientPerSecond} frames and ${counted(Math.round(result.bytesPerClientPerSecond), 'byte')} a second`,
    ...Object.entries(reasons).map(([reason, count]) => `${counted(count, 'client')}: ${reason}`),
  ];
  const exitCode = mismatched > 0 ? exitCodes.refused : refused + errors > 0 ? exitCodes.no : exitCodes.done;
  return { exitCode, data: result, text: lines.join('\n') };
}
