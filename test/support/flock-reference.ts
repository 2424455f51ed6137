const { fround } = Math;
const RULES = ['separation', 'alignment', 'cohesion', 'chase', 'flee'];

const sum = (values) => values.reduce((total, value) => total + value, 0);
const dot = (first, second) => sum(first.map((value, axis) => value * second[axis]));
const scaled = (vector, factor) => vector.map((value) => value * factor);
const added = (...vectors) => vectors[0].map((_, axis) => sum(vectors.map((vector) => vector[axis])));
const clamp = (value, min, max) => Math.min(Math.max(value, min), max);

function withLength(vector, min, max) {
  const length = Math.hypot(...vector);
  return length > 0 ? scaled(vector, clamp(length, min, max) / length) : vector;
}

/**
 * One tick of a flock, over all pairs and in doubles. A boid is [x, y, z, vx, vy, vz]. `kinds` gives each boid's
 * place in `species`, whose entries have speeds, and lists of such places for `schoolsWith`, `chases` and `flees`.
 */
export function referenceStep(boids, settings) {
  const { radius = 4, dt = 1 / 30, min, max, edges = 'hard', maxForce, species, kinds } = settings;
  const rules = Object.fromEntries(
    RULES.map((name) => [name, { weight: 2, radius, angle: 2 * Math.PI, ...settings[name] }]),
  );
  const nothing = [0, 0, 0];

  return boids.map((own, index) => {
    const [position, velocity] = [own.slice(0, 3), own.slice(3)];
    const {
      speed = { min: 5, max: 10 },
      schoolsWith,
      chases = [],
      flees = [],
    } = species?.[kinds[index]] ?? settings;
    const others = boids.flatMap((other, at) => {
      // Who counts as a neighbour is decided in 32-bit floats, or a pair on the very edge could go either way.
      const offset = position.map((from, axis) => {
        const [direct, period] = [fround(other[axis] - from), edges === 'wrap' ? max[axis] - min[axis] : 0];
        return period > 0 ? direct - period * Math.round(direct / period) : direct;
      });
      const squared = offset.reduce((total, part) => fround(total + fround(part * part)), 0);
      return at === index || squared > 1e4
        ? []
        : [{ offset, squared, velocity: other.slice(3), kind: kinds?.[at] }];
    });
    const seen = (name, isHeeded) =>
      others.filter(({ offset, squared, kind }) => {
        const rule = rules[name];
        const isInView =
          dot(offset, velocity) >=
          Math.cos(rule.angle / 2) * Math.hypot(...offset) * Math.hypot(...velocity) - 1e-9;
        return rule.weight !== 0 && squared < fround(fround(rule.radius) ** 2) && isInView && isHeeded(kind);
      });
    const isMate = (kind) => schoolsWith?.includes(kind) ?? true;
    const pull = (list) =>
      added(nothing, ...list.map(({ offset, squared }) => scaled(offset, 1 / Math.max(squared, 0.01))));
    const mean = (list, otherwise) => (list.length > 0 ? scaled(added(...list), 1 / list.length) : otherwise);

    const headings = [
      ...seen('alignment', isMate).map((other) => other.velocity),
      ...(rules.alignment.withSelf ? [velocity] : []),
    ];
    const predators = seen('flee', (kind) => flees.includes(kind));
    const depths = position.map((at, axis) =>
      edges.margin && max[axis] > min[axis]
        ? Math.max(min[axis] + edges.margin - at, 0) - Math.max(at - max[axis] + edges.margin, 0)
        : 0,
    );
    const force = added(
      scaled(pull(seen('separation', (kind) => !chases.includes(kind))), -rules.separation.weight),
      scaled(added(mean(headings, velocity), scaled(velocity, -1)), rules.alignment.weight),
      scaled(
        mean(
          seen('cohesion', isMate).map(({ offset }) => offset),
          nothing,
        ),
        rules.cohesion.weight,
      ),
      scaled(withLength(pull(seen('chase', (kind) => chases.includes(kind))), 1, 1), rules.chase.weight),
      scaled(withLength(pull(predators), 1, 1), -rules.flee.weight),
      scaled(depths, edges.margin ? edges.weight / edges.margin : 0),
    );

    const top = predators.length > 0 ? (speed.flee ?? speed.max) : speed.max;
    const next = withLength(
      added(velocity, scaled(withLength(force, 0, maxForce ?? 1e99), dt)),
      speed.min,
      top,
    );
    const moved = added(position, scaled(next, dt)).map((at, axis) => {
      if (!min || edges.margin || (at >= min[axis] && at <= max[axis])) return at;
      const period = max[axis] - min[axis];
      if (edges === 'wrap') return at - period * Math.floor((at - min[axis]) / period);
      next[axis] = -next[axis];
      return clamp(2 * (at < min[axis] ? min : max)[axis] - at, min[axis], max[axis]);
    });
    return [...moved, ...next];
  });
}
