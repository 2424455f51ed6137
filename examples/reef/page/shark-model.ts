/** A shark that looks along z, with its jaws at the origin. */
import {
  type BufferGeometry,
  Color,
  LatheGeometry,
  MathUtils,
  SphereGeometry,
  SplineCurve,
  TorusGeometry,
  Vector2,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { paint, sculpt } from './painting.ts';

const BACK = new Color('#3a5068');
const BELLY = new Color('#ffffff');
const DARK = new Color('#101c2a');

/** The body's radius at each distance along it, from tail to snout. */
const PROFILE = [
  [0, -5.6],
  [0.15, -5.2],
  [0.3, -4.3],
  [0.58, -3],
  [0.8, -1.6],
  [0.8, -0.5],
  [0.62, 0.4],
  [0.32, 1.2],
  [0, 1.6],
];

interface Fin {
  /** Where the middle of its root is along the body, and its angle from straight up. */
  readonly z: number;
  readonly roll: number;
  readonly width: number;
  readonly length: number;
  /** How far back its tip lies. */
  readonly sweep: number;
}

const FINS: readonly Fin[] = [
  { z: -1.7, roll: 0, width: 2, length: 2.1, sweep: 1.2 },
  { z: -4.1, roll: 0, width: 0.7, length: 0.7, sweep: 0.45 },
  { z: -5.25, roll: 0, width: 0.95, length: 1.65, sweep: 1.3 },
  { z: -5.25, roll: Math.PI, width: 0.9, length: 1, sweep: 0.8 },
  ...[1, -1].flatMap((side) => [
    { z: -0.8, roll: 1.95 * side, width: 1.6, length: 2.7, sweep: 1.4 },
    { z: -3.4, roll: 2.2 * side, width: 0.8, length: 1, sweep: 0.6 },
  ]),
];

function body(): BufferGeometry {
  const outline = new SplineCurve(PROFILE.map(([radius, z]) => new Vector2(radius, z))).getPoints(40);
  const geometry = new LatheGeometry(outline, 28).rotateX(Math.PI / 2);
  return paint(geometry, ({ x, y }) =>
    BELLY.clone().lerp(BACK, MathUtils.smoothstep(y / (Math.hypot(x, y) || 1), -0.3, 0.1)),
  );
}

/** Half of a flattened ball, drawn out to a swept tip. */
function fin({ z, roll, width, length, sweep }: Fin, accent: Color): BufferGeometry {
  const geometry = sculpt(new SphereGeometry(1, 10, 10, 0, 2 * Math.PI, 0, Math.PI / 2), (point) => {
    const taper = Math.sqrt(1 - 0.85 * point.y);
    point.set(0.12 * point.x * taper, length * point.y, (width / 2) * point.z * taper - sweep * point.y ** 2);
  });
  paint(geometry, ({ y }) => BACK.clone().lerp(accent, MathUtils.smoothstep(y / length, 0.6, 0.85)));
  return geometry.rotateZ(roll).translate(0, 0, z);
}

function eyeAndGills(side: number): BufferGeometry[] {
  const eye = new SphereGeometry(0.08, 8, 6).translate(0.56 * side, 0.2, 0.42);
  const gills = [0.75, 0.78, 0.8, 0.812].map((radius, index) =>
    new TorusGeometry(radius, 0.014, 4, 6, 0.75)
      .rotateZ(-0.25)
      .rotateY(side > 0 ? 0 : Math.PI)
      .translate(0, 0, -0.16 - 0.17 * index),
  );
  return [eye, ...gills].map((part) => paint(part, () => DARK));
}

/** The tips of its fins have the accent colour. */
export function createSharkGeometry(accent: Color): BufferGeometry {
  const fins = FINS.map((each) => fin(each, accent));
  return mergeGeometries([body(), ...fins, ...eyeAndGills(1), ...eyeAndGills(-1)])
    .scale(1, 1, 1.15)
    .translate(0, 0, 0.6);
}
