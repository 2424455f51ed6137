/** What a pool's worker runs. It keeps views of rooms, and nothing that a tick depends on. */
import { workerData } from 'node:worker_threads';
import { Memory } from '../../data/storage/memory.ts';
import { type GameBuild, instantiate, type LoadedGame, type Note } from '../../system/loading/game-build.ts';
import { Room } from '../../system/tick/room.ts';
import { loadKernels } from '../addon.ts';
import {
  ALONE,
  ENDED_ELSEWHERE,
  type LaneData,
  type LaneResult,
  type LaneTask,
  type RoomDescription,
  UNKNOWN_ROOM,
} from './lane-task.ts';

const { simd, whereabouts } = workerData as LaneData;
const kernels = loadKernels(simd);
// A worker that replaces a dead one takes the next word round.
const ownWord = 1 + (Atomics.add(whereabouts, 0, 1) % (whereabouts.length - 1));

const games = new Map<string, LoadedGame>();
const rooms = new Map<number, Room>();
const notes: (Note & { build: string })[] = [];
let closedRooms = 0;

export default function runLane(task: LaneTask): LaneResult {
  if (task.closedRooms !== closedRooms) forgetClosedRooms();
  closedRooms = task.closedRooms;
  task.builds?.forEach(learnGame);
  task.descriptions?.forEach(learnRoom);
  const outcomes = task.rooms.map((id) => work(id, task.run));
  return notes.length > 0 ? { outcomes, notes: notes.splice(0) } : { outcomes };
}

function work(id: number, run: number): number {
  const room = rooms.get(id)?.fastestView();
  if (!room) return UNKNOWN_ROOM;
  rooms.set(id, room);
  const { scheduler } = room;
  const started = performance.now();
  Atomics.store(whereabouts, ownWord, id);
  if (run === ALONE) scheduler.runAlone();
  const hasEnded = run === ALONE || scheduler.join(run);
  Atomics.store(whereabouts, ownWord, 0);
  return hasEnded ? performance.now() - started : ENDED_ELSEWHERE;
}

function learnGame(build: GameBuild): void {
  if (games.has(build.id)) return;
  // The main thread has already shown what the game prints as it loads.
  games.set(
    build.id,
    instantiate(build, (note) => games.has(build.id) && notes.push({ ...note, build: build.id })),
  );
}

function learnRoom({ id, buildId, blocks, isServed }: RoomDescription): void {
  const game = games.get(buildId);
  if (game && !rooms.has(id)) rooms.set(id, Room.build(game, kernels, new Memory(blocks), isServed));
}

function forgetClosedRooms(): void {
  for (const [id, room] of rooms) {
    if (room.isOpen[0] === 0) rooms.delete(id);
  }
}
