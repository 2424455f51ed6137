import { expect, test } from 'vitest';
import { InputLatch } from '../../protocol/input-latch.ts';
import { t } from '../../src/data/field-builders.ts';

const field = t.struct({ aim: t.u8(), keys: t.struct({ fire: t.bool() }) });

/** Offers each of `fires` with a rising aim, and gives every [aim, fire] that then comes out. */
function drain(latch, fires) {
  for (const [aim, fire] of fires.entries()) latch.offer({ aim, keys: { fire: fire === 1 } });
  const taken = [];
  for (let bytes = latch.take(); bytes; bytes = latch.take()) taken.push([...bytes].join(''));
  return taken.join(' ');
}

test.each([
  ['only the latest number comes out', [0, 0, 0], '20'],
  ['a tap lasts one take', [1, 0], '11 10'],
  ['two taps stay two', [1, 0, 1, 0], '31 30 31 30'],
  ['a rattled button ends where it was left, soon', [1, 0, 1, 0, 1, 0, 1, 0, 1], '81 80 81'],
])('%s', (_name, fires, expected) => expect(drain(new InputLatch(field), fires)).toBe(expected));

test('a tap that follows a tap at once is not merged with it', () => {
  const latch = new InputLatch(field);
  for (const fire of [true, false]) latch.offer({ aim: 0, keys: { fire } });
  expect([...latch.take()]).toEqual([0, 1]);
  expect(drain(latch, [1, 0])).toBe('10 11 10');
});
