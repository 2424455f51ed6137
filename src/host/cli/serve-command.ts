import { pino } from 'pino';
import type { Log } from '../server/log.ts';
import { type ServeOptions, serve } from '../server/serve.ts';

interface Flags extends ServeOptions {
  readonly json?: boolean;
  readonly option?: string[];
  readonly origin?: string[];
}

function jsonLog(): Log {
  const logger = pino(
    { base: undefined, formatters: { level: (level) => ({ level }) } },
    pino.destination({ sync: true }),
  );
  return ({ level, message, ...details }) => logger[level](details, message);
}

function terminalLog(game: string): Log {
  return ({ level, event, message, replay }) => {
    process.stdout.write(`${{ info: '', warn: 'warning: ', error: 'error: ' }[level]}${message}\n`);
    if (event === 'listening') process.stdout.write('Ctrl-C stops the server.\n');
    if (event === 'closed')
      process.stdout.write(`  To confirm it: npx shoal verify ${replay} --game ${game}\n`);
  };
}

export async function serveCommand(game: string, flags: Flags): Promise<undefined> {
  // A terminal and npm may each pass on one Ctrl-C, so the handlers stay for the second.
  const stopped = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  const log = process.stdout.isTTY && !flags.json ? terminalLog(game) : jsonLog();
  const server = await serve(game, { ...flags, assignments: flags.option, origins: flags.origin, log });
  await stopped;
  await server.close();
  log({ level: 'info', event: 'stopped', message: 'Stopped' });
}
