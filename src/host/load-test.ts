import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, misuse } from '../../protocol/errors.ts';
import { limits } from '../../protocol/limits.ts';
import { closeCodes } from '../../protocol/messages.ts';
import { type ClientRoom, ConnectError, connect } from '../client/index.ts';
import { checkInteger, checkPositive } from '../data/definition-check.ts';
import { Bot } from '../system/bot.ts';
import type { LoadedGame, Report } from '../system/loading/game-build.ts';
import { loadGame } from '../system/loading/load-game.ts';
import { printNote } from './notes.ts';

export interface LoadTestOptions {
  /** The game's folder. */
  readonly game: string;
  readonly clients: number;
  /** How long they play, once all have joined. */
  readonly seconds: number;
  /** A room for all to join, instead of public ones. */
  readonly room?: string;
  readonly onNote?: Report;
  /** Gets 0 to 1. */
  onProgress?(fraction: number): void;
}

export interface LoadTestResult {
  readonly joined: number;
  /** Turned away for their fingerprints, or for lack of a seat. */
  readonly refused: number;
  /** Of the refused, those whose fingerprints or protocol differ. */
  readonly mismatched: number;
  /** Could not connect, or lost their connection. */
  readonly errors: number;
  readonly bytesPerClientPerSecond: number;
  readonly framesPerClientPerSecond: number;
  /** Each reason for a refusal or an error, with how many clients it hit. */
  readonly reasons: Readonly<Record<string, number>>;
}

/** Stays well within a listening socket's backlog. */
const JOINS_AT_ONCE = 128;
const PROGRESS_MS = 100;

/** Plays a server with real clients, each steered by a bot. */
export async function loadTest(url: string, options: LoadTestOptions): Promise<LoadTestResult> {
  const { clients, seconds, onNote = printNote, onProgress } = options;
  if (!URL.canParse(url) || !/^(ws|http)s?:/i.test(url))
    throw misuse('the server', 'an address such as ws://127.0.0.1:7430', url);
  checkInteger('clients', clients, 1, limits.connections);
  checkPositive('seconds', seconds);
  const crowd = new Crowd(await loadGame(options.game, onNote), url, options.room);
  try {
    let next = 0;
    const joinSome = async (): Promise<void> => {
      while (next < clients) await crowd.join(next++);
    };
    await Promise.all(Array.from({ length: JOINS_AT_ONCE }, joinSome));

    const before = crowd.received();
    const started = performance.now();
    let elapsed = 0;
    while (elapsed < 1000 * seconds && crowd.isPlaying) {
      await sleep(Math.min(PROGRESS_MS, 1000 * seconds - elapsed));
      elapsed = performance.now() - started;
      onProgress?.(elapsed / (1000 * seconds));
    }
    if (crowd.botError) throw crowd.botError;

    const after = crowd.received();
    const rate = (count: number): number =>
      Math.round((10_000 * count) / (crowd.tally.joined * elapsed)) / 10 || 0;
    return {
      ...crowd.tally,
      bytesPerClientPerSecond: rate(after.bytes - before.bytes),
      framesPerClientPerSecond: rate(after.frames - before.frames),
      reasons: Object.fromEntries(crowd.reasons),
    };
  } finally {
    await crowd.leave();
  }
}

class Crowd {
  readonly tally = { joined: 0, refused: 0, mismatched: 0, errors: 0 };
  readonly reasons = new Map<string, number>();
  botError: unknown;
  private readonly game: LoadedGame;
  private readonly url: string;
  private readonly roomName: string | undefined;
  private readonly rooms: ClientRoom[] = [];
  private connected = 0;

  constructor(game: LoadedGame, url: string, roomName: string | undefined) {
    this.game = game;
    this.url = url;
    this.roomName = roomName;
  }

  get isPlaying(): boolean {
    return this.connected > 0 && !this.botError;
  }

  async join(index: number): Promise<void> {
    try {
      const room = await connect(this.url, this.game.build.manifest, { room: this.roomName });
      this.rooms.push(room);
      this.tally.joined++;
      this.connected++;
      this.play(room, new Bot(this.game, 0, index));
    } catch (error) {
      const code = error instanceof ConnectError ? error.code : undefined;
      if (code === closeCodes.mismatch) this.tally.mismatched++;
      this.count(
        code === closeCodes.mismatch || code === closeCodes.full ? 'refused' : 'errors',
        messageOf(error),
      );
    }
  }

  received(): { bytes: number; frames: number } {
    const sum = (measure: (room: ClientRoom) => number): number =>
      this.rooms.reduce((total, room) => total + measure(room), 0);
    return { bytes: sum((room) => room.bytesReceived), frames: sum((room) => room.framesReceived) };
  }

  async leave(): Promise<void> {
    await Promise.all(this.rooms.map((room) => room.close()));
  }

  private play(room: ClientRoom, bot: Bot): void {
    room.onTick((tick) => {
      try {
        const input = bot.think(tick);
        if (input !== undefined) room.input(input);
      } catch (error) {
        this.botError ??= error;
      }
    });
    room.onClose(({ code, reason }) => {
      this.connected--;
      this.count('errors', `closed with code ${code}: ${reason}`);
    });
  }

  private count(outcome: 'refused' | 'errors', reason: string): void {
    this.tally[outcome]++;
    this.reasons.set(reason, (this.reasons.get(reason) ?? 0) + 1);
  }
}
