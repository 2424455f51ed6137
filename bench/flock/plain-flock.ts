const RADIUS = 4;
const DT = 1 / 30;
const CELLS_PER_RADIUS = 4;

/** The standard flock in typed arrays, by the same method as scalar.cc. */
export class PlainFlock {
  private readonly side: number;
  private readonly lines: number;
  private readonly boids: Float32Array;
  private readonly sorted: Float32Array;
  private readonly cells: Int32Array;
  private readonly sources: Int32Array;
  private readonly near: Int32Array;
  private readonly starts: Int32Array;

  constructor(values: Float32Array, side: number) {
    const count = values.length / 6;
    this.side = side;
    this.lines = Math.floor(side / RADIUS) + 3;
    this.boids = values.slice();
    this.sorted = values.slice();
    this.cells = new Int32Array(count);
    this.sources = new Int32Array(count);
    this.near = new Int32Array(count + 1);
    this.starts = new Int32Array(CELLS_PER_RADIUS * this.lines ** 3 + 2);
  }

  tick(): void {
    this.sort();
    for (let boid = 0; boid < this.cells.length; boid++) this.steer(boid, this.collect(boid));
  }

  /** In the order that the boids had before the last tick. */
  unsorted(): Float32Array {
    const result = new Float32Array(this.boids.length);
    for (const [boid, source] of this.sources.entries())
      result.set(this.boids.subarray(6 * boid, 6 * boid + 6), 6 * source);
    return result;
  }

  private cellOf(values: Float32Array, at: number): number {
    const { lines } = this;
    const line = (((values[at + 2] / RADIUS) | 0) + 1) * lines + ((values[at + 1] / RADIUS) | 0) + 1;
    return (line * lines + 1) * CELLS_PER_RADIUS + ((values[at] * (CELLS_PER_RADIUS / RADIUS)) | 0);
  }

  private sort(): void {
    const { boids, sorted, cells, starts, sources } = this;
    starts.fill(0);
    for (let boid = 0; boid < cells.length; boid++) {
      cells[boid] = this.cellOf(boids, 6 * boid);
      starts[cells[boid] + 2]++;
    }
    for (let cell = 1; cell < starts.length; cell++) starts[cell] += starts[cell - 1];
    for (let boid = 0; boid < cells.length; boid++) {
      const place = starts[cells[boid] + 1]++;
      sources[place] = boid;
      for (let part = 0; part < 6; part++) sorted[6 * place + part] = boids[6 * boid + part];
    }
  }

  private collect(boid: number): number {
    const { sorted, starts, near, lines } = this;
    const x = sorted[6 * boid];
    const y = sorted[6 * boid + 1];
    const z = sorted[6 * boid + 2];
    const cell = this.cellOf(sorted, 6 * boid);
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

  private steer(boid: number, count: number): void {
    const { sorted, near } = this;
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
    this.move(own, x, vx * scale);
    this.move(own + 1, y, vy * scale);
    this.move(own + 2, z, vz * scale);
  }

  private move(at: number, from: number, speed: number): void {
    const moved = from + speed * DT;
    const position = moved < 0 ? -moved : moved > this.side ? 2 * this.side - moved : moved;
    this.boids[at] = position;
    this.boids[at + 3] = position === moved ? speed : -speed;
  }
}
