import { type Verdict, verifyReplay } from '../system/replay/verify-replay.ts';
import { type PoolOptions, withPool } from './game-options.ts';

export interface VerifyOptions extends PoolOptions {
  /** The game's folder. */
  readonly game: string;
  /** Gets 0 to 1. */
  onProgress?(fraction: number): void;
}

/** Re-simulates a replay. One from another layout, schema or format is refused with a MismatchError. */
export function verify(file: string, options: VerifyOptions): Promise<Verdict> {
  return withPool(options.game, options, (game, pool) =>
    verifyReplay(file, game, () => pool.open(game), options.onProgress),
  );
}
