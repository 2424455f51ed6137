/**
 * The standard flock of 100,000 in typed arrays, by the same method as scalar.cc. The arrays are the module's own,
 * since V8 is much faster on those that it knows to be constant.
 */
const COUNT = 100_000;
const RADIUS = 4;
const DT = 1 / 30;
const CELLS_PER_RADIUS = 4;

const boids = new Float32Array(6 * COUNT);
const sorted = new Float32Array(6 * COUNT);
const cells = new Int32Array(COUNT);
const sources = new Int32Array(COUNT);
const near = new Int32Array(COUNT + 1);
const starts = new Int32Array(4 * COUNT);
const space = { side: 0.5, lines: 0 };

export function load(values: Float32Array, side: number): void {
  boids.set(values);
  Object.assign(space, { side, lines: Math.floor(side / RADIUS) + 3 });
}

export function tick(): void {
  sort();
  for (let boid = 0; boid < COUNT; boid++) steer(boid, collect(boid));
}

/** In the order that the boids had before the last tick. */
export function unsorted(): Float32Array {
  const result = new Float32Array(boids.length);
  for (const [boid, source] of sources.entries())
    result.set(boids.subarray(6 * boid, 6 * boid + 6), 6 * source);
  return result;
}

function cellOf(values: Float32Array, at: number): number {
  const { lines } = space;
  const line = (((values[at + 2] / RADIUS) | 0) + 1) * lines + ((values[at + 1] / RADIUS) | 0) + 1;
  return (line * lines + 1) * CELLS_PER_RADIUS + ((values[at] * (CELLS_PER_RADIUS / RADIUS)) | 0);
}

function sort(): void {
  const { lines } = space;
  const cellCount = CELLS_PER_RADIUS * lines ** 3 + 2;
  starts.fill(0, 0, cellCount);
  for (let boid = 0; boid < COUNT; boid++) {
    cells[boid] = cellOf(boids, 6 * boid);
    starts[cells[boid] + 2]++;
  }
  for (let cell = 1; cell < cellCount; cell++) starts[cell] += starts[cell - 1];
  for (let boid = 0; boid < COUNT; boid++) {
    const place = starts[cells[boid] + 1]++;
    sources[place] = boid;
    for (let part = 0; part < 6; part++) sorted[6 * place + part] = boids[6 * boid + part];
  }
}

function collect(boid: number): number {
  const { lines } = space;
  const x = sorted[6 * boid];
  const y = sorted[6 * boid + 1];
  const z = sorted[6 * boid + 2];
  const cell = cellOf(sorted, 6 * boid);
  let count = 0;
  for (let stepZ = -1; stepZ <= 1; stepZ++) {
    for (let stepY = -1; stepY <= 1; stepY++) {
      const middle = cell + (stepZ * lines + stepY) * lines * CELLS_PER_RADIUS;
      const end = (6 * starts[middle + CELLS_PER_RADIUS + 1]) | 0;
      for (let at = (6 * starts[middle - CELLS_PER_RADIUS]) | 0; at < end; at += 6) {
        const dx = sorted[at] - x;
        const dy = sorted[at + 1] - y;
        const dz = sorted[at + 2] - z;
        near[count] = at;
        count += +(dx * dx + dy * dy + dz * dz < RADIUS * RADIUS);
      }
    }
  }
  return count;
}

function steer(boid: number, count: number): void {
  const own = 6 * boid;
  const x = sorted[own];
  const y = sorted[own + 1];
  const z = sorted[own + 2];
  let vx = sorted[own + 3];
  let vy = sorted[own + 4];
  let vz = sorted[own + 5];
  let pushX = 0;
  let pushY = 0;
  let pushZ = 0;
  let sumX = -vx;
  let sumY = -vy;
  let sumZ = -vz;
  for (let index = 0; index < count; index++) {
    const at = near[index];
    const dx = sorted[at] - x;
    const dy = sorted[at + 1] - y;
    const dz = sorted[at + 2] - z;
    const squared = dx * dx + dy * dy + dz * dz;
    const weight = 1 / Math.max(squared, 0.01);
    pushX += dx * weight;
    pushY += dy * weight;
    pushZ += dz * weight;
    sumX += sorted[at + 3] + dx;
    sumY += sorted[at + 4] + dy;
    sumZ += sorted[at + 5] + dz;
  }
  if (count > 1) {
    const share = 1 / (count - 1);
    vx += DT * 2 * (sumX * share - vx - pushX);
    vy += DT * 2 * (sumY * share - vy - pushY);
    vz += DT * 2 * (sumZ * share - vz - pushZ);
  }
  const speed = Math.sqrt(vx * vx + vy * vy + vz * vz);
  const scale = speed > 0 ? Math.min(Math.max(speed, 5), 10) / speed : 1;
  move(own, x, vx * scale);
  move(own + 1, y, vy * scale);
  move(own + 2, z, vz * scale);
}

function move(at: number, from: number, speed: number): void {
  const { side } = space;
  const moved = from + speed * DT;
  const position = moved < 0 ? -moved : moved > side ? 2 * side - moved : moved;
  boids[at] = position;
  boids[at + 3] = position === moved ? speed : -speed;
}
