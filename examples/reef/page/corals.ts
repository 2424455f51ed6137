/** What grows on the sea floor. Each stands on the origin and is about a metre tall. */
import {
  type BufferGeometry,
  Color,
  CylinderGeometry,
  MathUtils,
  PlaneGeometry,
  SphereGeometry,
  Vector3,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { paint, sculpt } from './painting.ts';

/** Seeded, so that every player sees the same reef. */
export const between = (min: number, max: number): number => min + (max - min) * MathUtils.seededRandom();

const WHITE = new Color('#fff6e0');
const PALETTE = ['#ff5c8a', '#ff8a3d', '#b866ff', '#ffcf4d', '#ff4f4f', '#3fe0d0'].map(
  (hex) => new Color(hex),
);

/** Dark at the foot and pale at the tips, which passes for shadow. */
function shaded(parts: BufferGeometry[], color: Color, height: number): BufferGeometry {
  return paint(mergeGeometries(parts), ({ y }) =>
    color
      .clone()
      .multiplyScalar(0.62 + (0.65 * y) / height)
      .lerp(WHITE, 0.4 * MathUtils.smoothstep(y / height, 0.75, 1.1)),
  );
}

function several(count: number, make: (angle: number, index: number) => BufferGeometry): BufferGeometry[] {
  return Array.from({ length: count }, (_, index) =>
    make((2 * Math.PI * index) / count + between(0, 0.8), index),
  );
}

function branch(depth: number): BufferGeometry {
  const stem = new CylinderGeometry(0.025 + 0.018 * depth, 0.043 + 0.018 * depth, 0.42, 3, 1, true).translate(
    0,
    0.2,
    0,
  );
  if (depth === 0) return stem;
  const twigs = several(3, (angle) =>
    branch(depth - 1)
      .rotateZ(between(0.35, 0.75))
      .rotateY(angle)
      .translate(0, 0.38, 0),
  );
  return mergeGeometries([stem, ...twigs]);
}

function staghorn(color: Color): BufferGeometry {
  return shaded([branch(2)], color, 1.1);
}

function tubes(color: Color): BufferGeometry {
  const parts = several(5, (angle) => {
    const height = between(0.5, 1.1);
    return new CylinderGeometry(0.13, 0.07, height, 6, 1, true)
      .translate(-0.12, height / 2, 0)
      .rotateZ(0.22)
      .rotateY(angle);
  });
  return shaded(parts, color, 1);
}

function plates(color: Color): BufferGeometry {
  const parts = several(3, (angle, index) =>
    new CylinderGeometry(0.55 - 0.1 * index, 0.04, 0.2, 10, 1, true)
      .translate(0.22, 0.15 + 0.2 * index, 0)
      .rotateY(angle),
  );
  return shaded(parts, color, 0.7);
}

function domes(color: Color): BufferGeometry {
  const parts = several(2, (angle) =>
    new SphereGeometry(between(0.3, 0.5), 8, 3, 0, 2 * Math.PI, 0, 1.8)
      .translate(0.25, 0.05, 0)
      .rotateY(angle),
  );
  return shaded(parts, color, 0.55);
}

const CORALS = [staghorn, staghorn, tubes, plates, domes];

function pick<T>(items: readonly T[]): T {
  return items[Math.floor(between(0, items.length))];
}

export function coral(): BufferGeometry {
  return pick(CORALS)(pick(PALETTE));
}

export function kelp(): BufferGeometry {
  const blades = several(5, (angle) => {
    const height = between(1.2, 2.4);
    return sculpt(new PlaneGeometry(0.16, 1, 1, 4).translate(0, 0.5, 0), (point) => {
      const { x, y } = point;
      point.set(x * Math.sin(0.5 + 2.6 * y), y * height, 0.1 + 0.35 * y * y + 0.06 * Math.sin(7 * y));
    }).rotateY(angle);
  });
  return shaded(blades, new Color('#5fdc6a'), 2.2);
}

export function rock(): BufferGeometry {
  const shift = new Vector3(between(0, 9), between(0, 9), between(0, 9));
  const geometry = sculpt(new SphereGeometry(1, 8, 6).toNonIndexed(), (point) => {
    const { x, y, z } = point.clone().multiplyScalar(3).add(shift);
    point.multiplyScalar(1 + 0.16 * Math.sin(x + y) + 0.14 * Math.sin(z - 1.7 * y));
  });
  return paint(geometry, ({ y }) =>
    new Color('#27345a').lerp(new Color('#8a86a6'), MathUtils.clamp(y, 0, 1)),
  );
}
