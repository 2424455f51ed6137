import { deepStrictEqual } from 'node:assert';
import KDBush from 'kdbush';
import { createSimulation, type Handle, type Overlaps, sphere } from 'shoal';
import { Generator } from '../../src/data/random.ts';
import { type Case, nanosecondsEach, type Suite, takeTurns } from '../case.ts';
import { POINTS, point, points } from './game.ts';

const QUERIES = 10_000;
const SIDE = 1000;
const ROUNDS = 31;
/** kdbush is timed with each of these, and its best counts. */
const NODE_SIZES = [16, 32, 64, 128, 256];

interface Places {
  readonly x: Float32Array;
  readonly y: Float32Array;
}

type Scatter = (random: Generator) => [number, number];

const uniform: Scatter = (random) => [random.range(0, SIDE), random.range(0, SIDE)];

/** Towns of very different sizes, thickest at their centres, and a few points a million times as far off. */
const clustered: Scatter = (random) => {
  if (random.chance(0.001)) return [random.range(-1e9, 1e9), random.range(-1e9, 1e9)];
  const town = random.integer(1, 200);
  const reach = (1 + (town % 20)) * random.next();
  const angle = random.range(0, 2 * Math.PI);
  return [
    ((town * 618.034) % SIDE) + reach * Math.cos(angle),
    ((town * 414.214) % SIDE) + reach * Math.sin(angle),
  ];
};

function scatter(count: number, place: Scatter, seed: number): Places {
  const random = new Generator();
  random.key(seed, 0, 0, 0);
  const places = Array.from({ length: count }, () => place(random));
  return { x: Float32Array.from(places, ([x]) => x), y: Float32Array.from(places, ([, y]) => y) };
}

/** With floats for coordinates and no allocation for results, which it leaves unsorted. */
function withKdbush(
  sites: Places,
  centers: Places,
  radius: number,
  nodeSize: number,
  found: Uint32Array,
  visit?: (count: number) => void,
): void {
  const index = new KDBush(POINTS, nodeSize, Float32Array);
  for (let at = 0; at < POINTS; at++) index.add(sites.x[at], sites.y[at]);
  index.finish();
  for (let at = 0; at < QUERIES; at++) {
    const count = index.withinInto(centers.x[at], centers.y[at], radius, found);
    visit?.(count);
  }
}

async function radiusQuery(place: Scatter, radius: number): Promise<Omit<Case, 'name' | 'ratio'>> {
  const sites = scatter(POINTS, place, 1);
  const centers = scatter(QUERIES, place, 2);
  const { world } = await createSimulation('bench/spatial');
  const nodes = Array.from(
    sites.x,
    (x, at) => world.spawn(point, { position: { x, y: sites.y[at] } }) as Handle,
  );
  const found = new Uint32Array(POINTS);
  const ours = (): Overlaps =>
    world.query(points).overlapEach({ start: 0, end: QUERIES }, centers, sphere(radius));

  const expected: number[][] = [];
  withKdbush(sites, centers, radius, 64, found, (count) =>
    expected.push(Array.from(found.slice(0, count).sort(), (at) => nodes[at])),
  );
  const overlaps = ours();
  const all = Array.from(overlaps.nodes);
  for (const [at, list] of expected.entries())
    deepStrictEqual(all.slice(overlaps.starts[at], overlaps.starts[at + 1]), list);

  const milliseconds = (work: () => unknown) => (): number => nanosecondsEach(1e6, work);
  const [value, buildMs, ...theirs] = await takeTurns(
    ROUNDS,
    milliseconds(ours),
    milliseconds(() => world.query(points)),
    ...NODE_SIZES.map((size) => milliseconds(() => withKdbush(sites, centers, radius, size, found))),
  );
  const peerValue = Math.min(...theirs);
  const details = {
    buildMs,
    foundEach: all.length / QUERIES,
    nodeSize: NODE_SIZES[theirs.indexOf(peerValue)],
  };
  return { value, unit: 'ms', peer: 'kdbush 4.1', peerValue, details };
}

export default {
  // About 20 points a query, as a boid of the standard flock has neighbours.
  'radius-query': () => radiusQuery(uniform, 8),
  'radius-query-clustered': () => radiusQuery(clustered, 0.5),
} satisfies Suite;
