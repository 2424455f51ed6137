import type { Note } from '../system/loading/game-build.ts';

/** Where a game's console output and warnings go unless the caller wants them. */
export function printNote({ level, text }: Note): void {
  process.stderr.write(level === 'warning' ? `warning: ${text}\n` : `${text}\n`);
}
