import { type BufferGeometry, Color, Group, MathUtils, Mesh, PlaneGeometry } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { between, coral, kelp, rock } from './corals.ts';
import { paint, sculpt } from './painting.ts';
import { STILL, solidMaterial } from './water.ts';

const PATCHES = 110;
const PATCH_SPACING = 10.5;
const CRAGS = 26;
/** Beyond where a shark can swim. */
const CRAG_DISTANCE = 122;
const SAND = new Color('#f5e2ae');
const HOLLOW = new Color('#4a9aa8');

const SWAYING = /* glsl */ `
  vec3 bend(vec3 point) {
    point.xz += 0.09 * max(point.y + 2.0, 0.0) * sin(time * vec2(1.1, 0.8) + 0.2 * point.zx + 0.5 * point.y);
    return point;
  }`;

function heightAt(x: number, z: number): number {
  return -2 + 1.3 * Math.sin(0.09 * x + 2 * Math.sin(0.05 * z)) + 0.9 * Math.sin(0.13 * z + 0.04 * x);
}

function plant(geometry: BufferGeometry, size: number, x: number, z: number, lift = 0): BufferGeometry {
  return geometry
    .scale(size, size, size)
    .rotateY(between(0, 7))
    .translate(x, heightAt(x, z) + lift, z);
}

function sand(): BufferGeometry {
  const geometry = sculpt(new PlaneGeometry(560, 560, 80, 80).rotateX(-Math.PI / 2), (point) => {
    point.y = heightAt(point.x, point.z);
  });
  return paint(geometry, ({ y }) => HOLLOW.clone().lerp(SAND, MathUtils.smoothstep(y, -5, 1)));
}

/** A rock with corals on and around it. */
function patch(x: number, z: number): BufferGeometry {
  const size = between(3, 5.5);
  const corals = Array.from({ length: 8 }, (_, index) => {
    const out = (1.35 * index) / 7;
    const lift = 0.5 * size * Math.sqrt(Math.max(1 - out * out, 0)) - 0.2;
    const [alongX, alongZ] = [Math.sin(2.4 * index), Math.cos(2.4 * index)];
    return plant(coral(), between(2.4, 4.2), x + out * size * alongX, z + out * size * alongZ, lift);
  });
  return mergeGeometries([plant(rock().scale(1, 0.6, 1), size, x, z), ...corals]);
}

export function createSeaFloor(): Group {
  MathUtils.seededRandom(7);
  const still = solidMaterial(STILL);
  const floor = new Group().add(new Mesh(sand(), still));
  const weeds: BufferGeometry[] = [];
  // A mesh a patch, so that those out of view are not drawn.
  for (let index = 0; index < PATCHES; index++) {
    const distance = PATCH_SPACING * Math.sqrt(index);
    const x = distance * Math.sin(2.4 * index) + between(-5, 5);
    const z = distance * Math.cos(2.4 * index) + between(-5, 5);
    floor.add(new Mesh(patch(x, z), still));
    weeds.push(plant(kelp(), between(2, 3.5), x + between(-8, 8), z + between(-8, 8)));
  }
  for (let index = 0; index < CRAGS; index++) {
    const angle = (2 * Math.PI * index) / CRAGS;
    const crag = rock().scale(1, between(1.2, 2.8), 1);
    floor.add(
      new Mesh(
        plant(crag, between(9, 15), CRAG_DISTANCE * Math.sin(angle), CRAG_DISTANCE * Math.cos(angle)),
        still,
      ),
    );
  }
  return floor.add(new Mesh(mergeGeometries(weeds), solidMaterial(SWAYING)));
}
