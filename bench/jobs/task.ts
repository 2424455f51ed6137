/** The same job as one Piscina task. The column is shared as the worker starts, so a task carries only a number. */
import { workerData } from 'node:worker_threads';
import { mix, ROWS } from './chain/game.ts';

export default function runJob(job: number): void {
  mix(workerData, 0, ROWS, job);
}
