import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { root } from './folders.ts';

export const command = join(root, 'bin/shoal.js');

/** Runs the real `shoal` command to its end. With `--json`, `json` is what it printed. */
export function shoal(args, { env = {}, cwd = root } = {}) {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 1 << 28 };
    execFile(process.execPath, [command, ...args.map(String)], options, (error, stdout, stderr) => {
      resolve({
        code: error ? (error.code ?? error.signal) : 0,
        stdout,
        stderr,
        get json() {
          return JSON.parse(stdout);
        },
      });
    });
  });
}
