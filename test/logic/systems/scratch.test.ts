import { expect, test } from 'vitest';
import { buffer, component, kind, pipeline, reduction, system, t } from '../../../src/index.ts';
import { shoal } from '../../support/command.ts';
import { gameWith } from '../../support/folders.ts';
import { nodesOf, simulate } from '../../support/worlds.ts';

const gameOf = (count, systems) => `
  const value = component('value', t.f64());
  const cell = kind('cell', { value }, { max: 100_000 });
  const out = resource('out', { log: t.list(t.f64(), { max: 99 }) });
  const next = buffer('next', t.struct({ value: t.f64() }), { per: cell });
  const bins = buffer('bins', t.u32(), { length: 2 });
  const [sum, low, high] = [reduction('sum', 'sum', { length: 2 }), reduction('low', 'min'), reduction('high', 'max')];
  const each = (name, declared, visit) => system(name, { each: cell, chunk: 3, ...declared, run(columns, context) {
    for (let row = context.start; row < context.end; row++) visit(columns, row, context); } });
  export default defineGame({ kinds: [cell], resources: [out], systems: [${systems}],
    onStart(world) { for (let index = 0; index < ${count}; index++) world.spawn(cell, { value: index }); } });`;

const blur = `pipeline('blur', [
  each('gather', { reads: { cells: all(cell, { value }) }, writes: { next } }, ({ cells, next }, row) => { next.value[row] += cells.value[(row + 1) % cells.count]; }),
  each('apply', { reads: { next }, writes: { value } }, ({ next, value }, row) => { value[row] = next.value[row]; }),
])`;

const statistics = `
  each('measure', { reads: { value }, writes: { sum, low, high } }, ({ value, sum, low, high }, row) => { sum.add(value[row], row % 2); low.add(value[row]); high.add(value[row]); }),
  system('report', { reads: { sum, low, high }, writes: { out }, run({ sum, low, high, out }) { out.log = [sum.at(0), sum.at(1), low.at(), high.at()]; } })`;

test("a pipeline's stages pass rows through a buffer, which is zeros as each tick begins", async () => {
  const simulation = await simulate(gameOf(5, blur), { check: true });
  simulation.step(2);
  expect(nodesOf(simulation).map(({ value }) => value)).toEqual([2, 3, 4, 0, 1]);
});

test('a buffer is clean after the room was restored to fewer nodes and grew again', async () => {
  const grow = `system('grow', { changes: [cell], run: (_, { world }) => void world.spawn(cell, { value: 9 }) })`;
  const simulation = await simulate(gameOf(2, `${grow}, ${blur}`));
  const start = simulation.snapshot();
  simulation.step(6);
  const { hash } = simulation;
  simulation.restore(start);
  simulation.step(6);
  expect(simulation.hash).toBe(hash);
});

test('a serial system writes a buffer of fixed length', async () => {
  const simulation = await simulate(
    gameOf(
      5,
      `
    each('bin', { serial: true, reads: { value }, writes: { bins } }, ({ value, bins }, row) => { bins[value[row] % 2]++; }),
    system('report', { reads: { bins }, writes: { out }, run({ bins, out }) { out.log = [bins[0], bins[1]]; } })`,
    ),
    { check: true },
  );
  simulation.step(2);
  expect(simulation.dump().resources.out.log).toEqual([3, 2]);
});

test('a reduction combines what every chunk added in this tick alone', async () => {
  const simulation = await simulate(gameOf(10, statistics), { check: true });
  simulation.step(2);
  expect(simulation.dump().resources.out.log).toEqual([20, 25, 0, 9]);
});

test('a sum whose rounding depends on its order has the same bits on 1, 2 and 5 workers', async () => {
  const scatter = `each('scatter', { writes: { value } }, ({ value }, row, { random }) => { value[row] = random.range(-1, 1) * 10 ** random.integer(-9, 9); })`;
  const game = gameWith(gameOf(20_000, `${scatter}, ${statistics}`));
  const runs = await Promise.all(
    [1, 2, 5].map((workers) => shoal(['run', game, '--ticks', 20, '--workers', workers, '--json'])),
  );
  expect(runs.map(({ json }) => json.hash)).toEqual(Array(3).fill(runs[0].json.hash));
  expect(runs[0].json.ticks).toBe(20);
});

test('an error names the pipeline and its stage', async () => {
  const simulation = await simulate(
    gameOf(1, `pipeline('outer', [each('inner', { writes: { sum } }, ({ sum }) => sum.add(1, 2))])`),
  );
  expect(() => simulation.step()).toThrow(
    'system "outer/inner" failed at tick 1: reduction "sum" index: expected an integer below 2, got 2',
  );
});

const [ant, bee] = ['ant', 'bee'].map((name) => kind(name, { x: component('x', t.u8()) }, { max: 1 }));
const run = () => {};

test.each([
  [
    () => buffer('names', t.string({ max: 1 }), { length: 1 }),
    'buffer "names": expected fields of a fixed size, got "string"',
  ],
  [() => buffer('rows', t.u8()), 'buffer "rows" size: expected an object with {length}'],
  [() => reduction('mean', 'mean'), 'expected "sum", "min" or "max", got "mean"'],
  [
    () => system('fill', { each: ant, writes: { rows: buffer('rows', t.u8(), { per: bee }) }, run }),
    'writes all of "rows", which is a race',
  ],
  [
    () => system('fill', { each: ant, writes: { rows: buffer('rows', t.u8(), { length: 9 }) }, run }),
    'writes all of "rows", which is a race',
  ],
  [
    () => pipeline('twice', [system('same', { run }), system('same', { run })]),
    'expected stages with different names',
  ],
])('a mistake is named: %#', (define, message) => {
  expect(define).toThrow(message);
});
