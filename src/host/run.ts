import { renameSync } from 'node:fs';
import { resolve } from 'node:path';
import { ShoalError } from '../../protocol/errors.ts';
import { formatHash } from '../../protocol/replay-format.ts';
import { mapsAsObjects } from '../../protocol/value-check.ts';
import { encodeChecked } from '../../protocol/value-codec.ts';
import { checkInteger } from '../data/definition-check.ts';
import { dumpState } from '../data/dump.ts';
import { Bot } from '../system/bot.ts';
import { fileError } from '../system/json-file.ts';
import type { LoadedGame } from '../system/loading/game-build.ts';
import { ReplayRecorder } from '../system/replay/replay-recorder.ts';
import { startRecordOf } from '../system/room-options.ts';
import { LocalRoom } from '../system/tick/local-room.ts';
import type { Stepper } from '../system/tick/room.ts';
import { Seating } from '../system/tick/seating.ts';
import { type GameOptions, optionsOf, withPool } from './game-options.ts';
import { checkOutputPath } from './output-path.ts';
import { TickTimes, type TimeSummary } from './tick-times.ts';
import { writeFile } from './write-file.ts';

export interface RunOptions extends GameOptions {
  readonly ticks: number;
  /** 0 unless given. */
  readonly seed?: number;
  /** How many bots join at tick 1. */
  readonly bots?: number;
  /** A file for the replay. */
  readonly record?: string;
  /** A file for the last state, as JSON. */
  readonly dump?: string;
  /** Runs each system twice, on this thread, and fails on hidden state or an undeclared write. */
  readonly check?: boolean;
  /** Ends the run early, at a whole tick. */
  readonly signal?: AbortSignal;
  /** Gets 0 to 1. */
  onProgress?(fraction: number): void;
}

export interface RunResult {
  readonly ticks: number;
  readonly nodes: number;
  readonly hash: string;
  /** Wall time from a tick's dispatch to its finished hash. */
  readonly msPerTick: TimeSummary;
  readonly seed: number;
  readonly workers: number;
  readonly simd: string;
}

/** Simulates one room as fast as it goes. If a tick fails, the replay is still written, and reproduces it. */
export function run(folder: string, options: RunOptions): Promise<RunResult> {
  const { ticks, seed = 0, bots = 0, record, dump, check = false } = options;
  return withPool(folder, options, async (game, pool) => {
    checkInteger('ticks', ticks, 0, Number.MAX_SAFE_INTEGER);
    checkInteger('bots', bots, 0, game.definition.players.max);
    const outputs = [record, dump].filter((path) => path !== undefined);
    for (const path of outputs) checkOutputPath(path);
    if (new Set(outputs.map((path) => resolve(path))).size < outputs.length)
      throw new ShoalError(`${dump}: one file cannot be both the replay and the dump`);
    const start = startRecordOf(game.definition, seed, optionsOf(game, options));
    const room = check ? new LocalRoom(game, pool.kernels, true) : pool.open(game);
    // The replay takes its name only once it is whole, so an older one of that name is never half lost.
    const recorder =
      record === undefined ? undefined : new ReplayRecorder(room, `${record}.${process.pid}.partial`);
    const stepper: Stepper = recorder ?? room;
    try {
      const played = await play(game, stepper, await stepper.start(start), { ...options, seed, bots });
      const { state } = stepper.room;
      if (dump !== undefined) await writeFile(dump, `${JSON.stringify(dumpState(state), mapsAsObjects)}\n`);
      const workers = check ? 1 : pool.workers;
      return { ticks: state.tick, nodes: state.nodeCount, ...played, seed, workers, simd: pool.kernels.simd };
    } finally {
      await stepper.close();
      if (recorder) moveFile(recorder.path, record as string);
    }
  });
}

async function play(
  game: LoadedGame,
  stepper: Stepper,
  firstHash: bigint,
  { ticks, seed, bots, check, signal, onProgress }: RunOptions & { seed: number; bots: number },
): Promise<Pick<RunResult, 'hash' | 'msPerTick'>> {
  const { players } = game.definition;
  const seating = new Seating(players.max);
  const seated = Array.from({ length: bots }, () => new Bot(game, seed, seating.join()));
  const times = new TickTimes();
  let hash = firstHash;
  for (let tick = 1; tick <= ticks && !signal?.aborted; tick++) {
    for (const [seat, bot] of seated.entries()) {
      const input = bot.think(tick);
      if (input !== undefined) seating.input(seat, encodeChecked(players.input.field, input, 'input'));
    }
    const record = seating.take();
    const dispatched = performance.now();
    hash = await stepper.step(record);
    times.add(performance.now() - dispatched);
    onProgress?.(tick / ticks);
    // A checked tick never leaves this thread, so signals would not be heard.
    if (check) await new Promise(setImmediate);
  }
  return { hash: formatHash(hash), msPerTick: times.summary() };
}

function moveFile(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    throw fileError(`${to} (the replay is in ${from})`, error);
  }
}
