import fc from 'fast-check';
import { expect, test } from 'vitest';
import { prerequisitesOf } from '../../../src/logic/jobs/job.ts';

test('a job waits, directly or not, for every earlier job that it conflicts with, and directly for no other', () => {
  const keys = fc.subarray(['a', 'b', 'c', 'd', 'e'], { maxLength: 2 });
  fc.assert(
    fc.property(
      fc.array(fc.record({ reads: keys, writes: keys }), { maxLength: 14, size: 'max' }),
      (jobs) => {
        const touches = (job, key) => job.reads.includes(key) || job.writes.includes(key);
        const conflict = (a, b) =>
          a.writes.some((key) => touches(b, key)) || b.writes.some((key) => touches(a, key));
        const ancestors = [];
        for (const [index, edges] of prerequisitesOf(jobs).entries()) {
          const awaited = [...edges.keys()];
          for (const [earlier, keys] of edges)
            expect(keys.every((key) => touches(jobs[earlier], key) && touches(jobs[index], key))).toBe(true);
          ancestors.push(new Set(awaited.flatMap((earlier) => [earlier, ...ancestors[earlier]])));
          for (let earlier = 0; earlier < index; earlier++) {
            if (conflict(jobs[earlier], jobs[index])) expect(ancestors[index]).toContain(earlier);
            else expect(awaited).not.toContain(earlier);
          }
        }
      },
    ),
    { seed: 8, numRuns: 300 },
  );
});
