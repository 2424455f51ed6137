import { sameBytes } from '../../../protocol/bytes.ts';
import { ShoalError } from '../../../protocol/errors.ts';
import { copyRegions, replaceRegions } from '../../data/snapshot.ts';
import { STRUCTURE } from '../../data/storage/memory.ts';
import type { Job } from '../../logic/jobs/job.ts';
import type { Room } from './room.ts';

/** What some jobs left behind. */
interface Outcome {
  readonly regions: readonly Uint8Array[];
  readonly queued: readonly Uint8Array[];
}

/**
 * Runs the posted tick on this thread, each system twice from the same bytes, the second time with its chunks in
 * reverse. It fails the room, naming the system, if the results differ or an undeclared column changed.
 */
export function runChecked(room: Room): void {
  for (const owner of new Set(room.jobs.map((job) => job.owner))) {
    const jobs = room.jobs.filter((job) => job.owner === owner);
    try {
      if (jobs[0] === room.hash.job) room.hash.update();
      else checkSystem(room, jobs);
    } catch (error) {
      room.fail(owner, error);
      return;
    }
  }
}

function checkSystem(room: Room, jobs: readonly Job[]): void {
  const { state, queueBuffer } = room;
  const before = copyRegions(state);
  const mark = queueBuffer.end;
  const run = (isReversed: boolean): Outcome => {
    for (const job of jobs) {
      const chunks = job.prepare();
      for (let index = 0; index < chunks; index++) job.run(isReversed ? chunks - 1 - index : index);
    }
    return {
      regions: copyRegions(state),
      queued: queueBuffer.batches(mark).map(({ bytes }) => bytes.slice()),
    };
  };
  const changed = (from: readonly Uint8Array[], to: readonly Uint8Array[]): string[] => [
    ...new Set(state.regions.filter((_, index) => !sameBytes(from[index], to[index])).map(({ key }) => key)),
  ];

  const first = run(false);
  const declared = jobs.flatMap((job) => job.writes);
  const undeclared = declared.includes(STRUCTURE)
    ? []
    : changed(before, first.regions).filter((key) => !declared.includes(key));
  if (undeclared.length > 0)
    throw new ShoalError(`it changed ${undeclared.join(', ')}, which it does not declare in its writes`);

  replaceRegions(state, before);
  queueBuffer.rewind(mark);
  const second = run(true);
  const differences = changed(first.regions, second.regions);
  const isQueueSame =
    first.queued.length === second.queued.length &&
    first.queued.every((bytes, index) => sameBytes(bytes, second.queued[index]));
  if (!isQueueSame) differences.push('its queued changes');
  if (differences.length === 0) return;
  throw new ShoalError(
    `run twice from the same state, it gave different results in ${differences.join(', ')}; it keeps hidden state, such as a variable outside its function, or touches rows outside start and end`,
  );
}
