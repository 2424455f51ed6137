import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shoal } from '../../support/command.ts';
import { gameWith } from '../../support/folders.ts';

/** Two slow serial systems that share nothing, and a third that needs both. */
const game = gameWith(`
  const [left, right, sum] = ['left', 'right', 'sum'].map((name) => resource(name, { value: t.f64() }));
  const slow = (name, it) => system(name, { writes: { it }, run({ it }) {
    let value = it.value;
    for (let turn = 0; turn < 3e6; turn++) value = Math.sqrt(value + turn);
    it.value = value;
  } });
  const add = system('add', { reads: { left, right }, writes: { sum }, run({ left, right, sum }) { sum.value = left.value + right.value; } });
  export default defineGame({ resources: [left, right, sum], systems: [slow('one', left), slow('two', right), add] });`);

test('a trace shows independent systems overlapping, and a dependent one after both', async () => {
  const file = join(game, 'trace.json');
  expect((await shoal(['run', game, '--ticks', 30, '--workers', 2, '--trace', file])).code).toBe(0);
  const { traceEvents } = JSON.parse(readFileSync(file, 'utf8'));
  const slices = (name) =>
    traceEvents.filter((event) => event.name === name && !event.args.preparing).sort((a, b) => a.ts - b.ts);
  const [ticks, one, two, add] = ['tick', ...['one', 'two', 'add'].map((name) => `system "${name}"`)].map(
    slices,
  );
  const end = ({ ts, dur }) => ts + dur;
  expect([ticks, one, two, add].map(({ length }) => length)).toEqual([30, 30, 30, 30]);
  expect(
    one.some((slice, at) => slice.tid !== two[at].tid && slice.ts < end(two[at]) && two[at].ts < end(slice)),
  ).toBe(true);
  // Each thread has its own reading of the clock, good to about a microsecond.
  expect(add.every((slice, at) => slice.ts + 50 > Math.max(end(one[at]), end(two[at])))).toBe(true);
  expect(one[0]).toEqual({
    name: 'system "one"',
    ph: 'X',
    pid: 1,
    tid: expect.any(Number),
    ts: expect.any(Number),
    dur: expect.any(Number),
    args: { chunk: 0 },
  });
  expect(
    traceEvents
      .filter(({ ph }) => ph === 'M')
      .map(({ args }) => args.name)
      .sort(),
  ).toEqual(['host', 'worker 1', 'worker 2']);
});

test('the graph names the column behind each edge', async () => {
  const [{ json }, { stdout }] = await Promise.all([
    shoal(['graph', game, '--json']),
    shoal(['graph', game]),
  ]);
  expect(
    json.jobs.slice(1, 4).map(({ name, waitsFor }) => [name, waitsFor.filter(({ job }) => job > 0)]),
  ).toEqual([
    ['system "one"', []],
    ['system "two"', []],
    [
      'system "add"',
      [
        { job: 1, columns: ['left'] },
        { job: 2, columns: ['right'] },
      ],
    ],
  ]);
  expect(stdout).toContain(
    '  3  system "add"\n       after 1 (system "one") for left\n       after 2 (system "two") for right\n       after 0 for the structure\n',
  );
});
