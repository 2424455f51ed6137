import { component, defineGame, kind, system, t } from 'shoal';

export const JOBS = 100;
export const ROWS = 64;

export const value = component('value', t.u32());
export const cell = kind('cell', { value }, { max: ROWS });

/** Each job needs the one before, and their order shows in the result. */
export function mix(values: Uint32Array, start: number, end: number, job: number): void {
  for (let row = start; row < end; row++) values[row] = Math.imul(values[row], 31) + job + row;
}

export default defineGame({
  kinds: [cell],
  systems: Array.from({ length: JOBS }, (_, job) =>
    system(`job${job}`, {
      each: cell,
      writes: { value },
      run: ({ value }, { start, end }) => mix(value, start, end, job),
    }),
  ),
  onStart(world) {
    for (let row = 0; row < ROWS; row++) world.spawn(cell);
  },
});
