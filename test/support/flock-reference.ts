/** One tick of the flock, over all pairs and in doubles. A boid is [x, y, z, vx, vy, vz]. */
export function referenceStep(
  boids,
  { radius = 4, dt = 1 / 30, weights = [2, 2, 2], speed = [5, 10], min, max },
) {
  const { fround } = Math;
  return boids.map((own, index) => {
    const sums = [0, 1, 2].map(() => ({ separation: 0, velocity: 0, offset: 0 }));
    let neighbours = 0;
    for (const [otherIndex, other] of boids.entries()) {
      // Who counts as a neighbour is decided in 32-bit floats, or a pair on the very edge could go either way.
      const d = [0, 1, 2].map((axis) => fround(other[axis] - own[axis]));
      const squared = fround(fround(fround(d[0] * d[0]) + fround(d[1] * d[1])) + fround(d[2] * d[2]));
      if (otherIndex === index || !(squared < fround(fround(radius) ** 2))) continue;
      neighbours++;
      for (const [axis, sum] of sums.entries()) {
        sum.separation -= d[axis] / Math.max(squared, 0.01);
        sum.velocity += other[3 + axis];
        sum.offset += d[axis];
      }
    }
    let velocity = sums.map(({ separation, velocity: total, offset }, axis) => {
      const v = own[3 + axis];
      if (neighbours === 0) return v;
      return (
        v +
        dt *
          (weights[0] * separation +
            weights[1] * (total / neighbours - v) +
            (weights[2] * offset) / neighbours)
      );
    });
    const length = Math.hypot(...velocity);
    if (length > 0)
      velocity = velocity.map((v) => (v * Math.min(Math.max(length, speed[0]), speed[1])) / length);
    const position = velocity.map((v, axis) => {
      const moved = own[axis] + v * dt;
      if (!min || (moved >= min[axis] && moved <= max[axis])) return moved;
      velocity[axis] = -v;
      return Math.min(Math.max(2 * (moved < min[axis] ? min : max)[axis] - moved, min[axis]), max[axis]);
    });
    return [...position, ...velocity];
  });
}
