import { type VerifyOptions, verify } from '../verify.ts';
import { counted, exitCodes, type Outcome } from './outcome.ts';
import { withProgress } from './progress.ts';

export async function verifyCommand(file: string, flags: VerifyOptions): Promise<Outcome> {
  const verdict = await withProgress('Verifying', (onProgress) => verify(file, { ...flags, onProgress }));
  const { ok, ticks, hash, firstBadTick, problem, message, sameCode } = verdict;
  const finding = ok
    ? `${file}: confirmed all ${counted(ticks, 'tick')}, ending at hash ${hash}`
    : `${file}: not confirmed from tick ${firstBadTick}: ${message}`;
  return {
    exitCode: ok ? exitCodes.done : problem === 'damaged' ? exitCodes.invalid : exitCodes.no,
    data: verdict,
    text: sameCode ? finding : `${finding}\nThe game's code has changed since it was recorded.`,
  };
}
