/** Slow geometry that shares no method with the kernels: distances from points, and searches along lines. */
import { meshes } from './arena.ts';

export const arrayOf = ({ x = 0, y = 0, z = 0 } = {}) => [x, y, z];
export const plus = (a, b, times = 1) => [a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]];
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const norm = (a) => Math.sqrt(dot(a, a));
export const between = (a, b) => norm(plus(a, b, -1));
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

function turn(rotation, vector, sign = 1) {
  if (typeof rotation === 'number') {
    const [cos, sin] = [Math.cos(rotation), sign * Math.sin(rotation)];
    return [cos * vector[0] - sin * vector[1], sin * vector[0] + cos * vector[1], 0];
  }
  const axis = arrayOf(rotation);
  if (norm(axis) === 0) return vector;
  const twice = (2 / (dot(axis, axis) + rotation.w ** 2)) * sign;
  const side = cross(axis, vector);
  return plus(plus(vector, side, twice * rotation.w), cross(axis, side), twice * sign);
}

/** The least value of a convex function from 0 to 1, and where it is. */
function lowest(valueAt, steps = 40) {
  const GOLDEN = (Math.sqrt(5) - 1) / 2;
  let [low, high, inner] = [0, 1, GOLDEN];
  let value = valueAt(inner);
  for (let step = 0; step < steps; step++) {
    const other = inner + (1 - GOLDEN) * (inner - low > high - inner ? low - inner : high - inner);
    const otherValue = valueAt(other);
    if (otherValue < value) {
      if (other < inner) high = inner;
      else low = inner;
      inner = other;
      value = otherValue;
    } else if (other < inner) low = other;
    else high = other;
  }
  return { at: inner, value };
}

function fromSegment(point, [a, b]) {
  const edge = plus(b, a, -1);
  const share = Math.min(Math.max(dot(plus(point, a, -1), edge) / (dot(edge, edge) || 1), 0), 1);
  return between(point, plus(a, edge, share));
}

/** A part is a convex core with its edges, a distance from any point, a radius, and a ball around it all. */
export function boxPart(center, { half, radius = 0 }, rotation, axes) {
  const extents = arrayOf(half).map((extent, axis) => (axis < axes ? extent : 0));
  const corner = (bits) =>
    plus(
      center,
      turn(
        rotation,
        extents.map((extent, axis) => (bits & (1 << axis) ? extent : -extent)),
      ),
    );
  const all = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) =>
    [0, 1, 2]
      .filter((axis) => extents[axis] > 0 && !(bits & (1 << axis)))
      .map((axis) => [corner(bits), corner(bits | (1 << axis))]),
  );
  const edges = [...new Map(all.map((edge) => [String(edge), edge])).values()];
  const from = (point) => {
    const local = turn(rotation, plus(point, center, -1), -1);
    const outside = (axis) => Math.max(Math.abs(local[axis]) - extents[axis], 0);
    return norm([outside(0), outside(1), outside(2)]);
  };
  return { center, reach: norm(extents) + radius, radius, edges, from };
}

function trianglePart([a, b, c]) {
  const edges = [
    [a, b],
    [b, c],
    [c, a],
  ];
  const normal = cross(plus(b, a, -1), plus(c, a, -1));
  const inwards = edges.map(([start, end]) => cross(normal, plus(end, start, -1)));
  const from = (point) =>
    norm(normal) > 1e-9 && edges.every(([start], index) => dot(inwards[index], plus(point, start, -1)) >= 0)
      ? Math.abs(dot(plus(point, a, -1), normal)) / norm(normal)
      : Math.min(fromSegment(point, edges[0]), fromSegment(point, edges[1]), fromSegment(point, edges[2]));
  return { center: a, reach: Math.max(between(a, b), between(a, c)), radius: 0, edges, from };
}

/** The parts of a node, from its components. */
export function partsOf({ position, rotation, collider = {}, model }, axes) {
  const center = arrayOf(position);
  if (!meshes[model]) return [boxPart(center, collider, rotation, axes)];
  const { vertices, indices } = meshes[model];
  const corners = Array.from(indices, (index) =>
    plus(
      center,
      turn(rotation, [
        vertices[3 * index],
        vertices[3 * index + 1],
        axes === 2 ? 0 : vertices[3 * index + 2],
      ]),
    ),
  );
  return Array.from({ length: corners.length / 3 }, (_, index) =>
    trianglePart(corners.slice(3 * index, 3 * index + 3)),
  );
}

/** Between two parts, with `a` moved by `shift`. Of the closest points of two solids, one is on an edge. */
function partGap(a, b, shift, steps) {
  const along = (own, other, sign) =>
    own.edges.map(([start, end]) => {
      const [origin, edge] = [plus(start, shift, sign), plus(end, start, -1)];
      return lowest((share) => other.from(plus(origin, edge, share)), steps).value;
    });
  const cores =
    a.edges.length === 0
      ? b.from(plus(a.center, shift))
      : b.edges.length === 0
        ? a.from(plus(b.center, shift, -1))
        : Math.min(...along(a, b, 1), ...along(b, a, -1));
  return cores - a.radius - b.radius;
}

/** The least gap between a part and any of `parts` while it makes a motion. Gaps above 1 may come out as 1. */
export function gapOf(part, parts, motion = [0, 0, 0]) {
  const path = [part.center, plus(part.center, motion)];
  const gaps = parts
    .filter((other) => fromSegment(other.center, path) - part.reach - other.reach < 0.1)
    .map((other) =>
      norm(motion) === 0
        ? partGap(part, other, motion)
        : lowest((share) => partGap(part, other, plus([0, 0, 0], motion, share), 22), 24).value,
    );
  return Math.min(1, ...gaps);
}

export const fromSurface = (point, parts) => Math.min(...parts.map((part) => part.from(point) - part.radius));

/** How far a sphere goes along a unit direction before it touches any part, or Infinity. */
export function firstTouch(origin, direction, radius, within, parts) {
  const touches = parts.map((part) => {
    if (fromSegment(part.center, [origin, plus(origin, direction, within)]) > part.reach + radius + 0.1)
      return Infinity;
    const gapAt = (share) => part.from(plus(origin, direction, share * within)) - part.radius - radius;
    if (gapAt(0) <= 0) return 0;
    let { at: inside, value } = lowest(gapAt, 56);
    if (value > 0) return Infinity;
    for (let outside = 0; inside - outside > 1e-12; ) {
      const middle = (outside + inside) / 2;
      if (gapAt(middle) > 0) outside = middle;
      else inside = middle;
    }
    return inside * within;
  });
  return Math.min(...touches);
}
