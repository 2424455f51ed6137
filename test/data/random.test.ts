import { expect, test } from 'vitest';
import { Generator } from '../../src/data/random.ts';

function keyed(...key) {
  const generator = new Generator();
  generator.key(...key);
  return generator;
}

/** Pearson's statistic for values that should be uniform from 0 to 1. With 32 bins, 70 is p < 0.0001. */
function chiSquared(values) {
  const bins = new Array(32).fill(0);
  for (const value of values) bins[Math.floor(value * 32)]++;
  const expected = values.length / 32;
  return bins.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0);
}

const many = (make) => Array.from({ length: 20_000 }, (_, index) => make(index));

test('a key gives the same draws every time', () => {
  const [first, second] = [keyed(7, 1, 2, 3), keyed(7, 1, 2, 3)];
  expect(many(() => first.next())).toEqual(many(() => second.next()));
});

test.each([
  ['seeds', (index) => [index, 0, 0, 0]],
  ['seeds past 32 bits', (index) => [index * 2 ** 32, 0, 0, 0]],
  ['ticks', (index) => [0, index, 0, 0]],
  ['streams', (index) => [0, 0, index, 0]],
  ['chunks', (index) => [0, 0, 0, index]],
])('the first draws of neighbouring %s are unrelated', (_, keyOf) => {
  const draws = many((index) => keyed(...keyOf(index)).next());
  expect(chiSquared(draws)).toBeLessThan(70);
  expect(chiSquared(draws.slice(1).map((draw, index) => (draw - draws[index] + 1) % 1))).toBeLessThan(70);
});

test('integers include both ends, and directions are uniform unit vectors', () => {
  const generator = keyed(1, 0, 0, 0);
  expect(new Set(many(() => generator.integer(-1, 2)))).toEqual(new Set([-1, 0, 1, 2]));
  const directions = many(() => generator.direction());
  expect(directions.every(({ x, y, z }) => Math.abs(Math.hypot(x, y, z) - 1) < 1e-12)).toBe(true);
  for (const axis of ['x', 'y', 'z'])
    expect(chiSquared(directions.map((each) => (each[axis] + 1) / 2))).toBeLessThan(70);
});
