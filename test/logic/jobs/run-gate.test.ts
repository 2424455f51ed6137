import { expect, test } from 'vitest';
import { RunGate } from '../../../src/logic/jobs/run-gate.ts';

const gateOf = () => new RunGate((_, length) => new Int32Array(length));

test('a lane that stands by is handed a run only by whoever knows its last one', () => {
  const gate = gateOf();
  const tries = [];
  const handed = gate.standBy(
    1,
    7,
    () => tries.push(gate.hand(0, 7, 8), gate.hand(1, 6, 8), gate.hand(1, 7, 8)) > 0,
  );
  expect([handed, tries]).toEqual([8, [false, false, true]]);
});

test('a run that is handed as patience ends is still taken, and none is handed afterwards', () => {
  const gate = gateOf();
  expect(gate.standBy(0, 7, () => !gate.hand(0, 7, 8))).toBe(8);
  expect([gate.standBy(0, 8, () => false), gate.hand(0, 8, 9)]).toEqual([0, false]);
});
