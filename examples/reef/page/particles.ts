import {
  AdditiveBlending,
  BufferAttribute,
  BufferGeometry,
  Points,
  type ShaderMaterial,
  Vector3,
  type Vector3Like,
} from 'three';
import { time, waterMaterial } from './water.ts';

const MOST_SPARKS = 2048;
const PLANKTON = 500;

/** Pixels in the canvas's height, which a point's size depends on. */
export const screenHeight = { value: 1 };

/** `place` is GLSL that sets `point`, `size` in metres and `glow`. */
function glowingPoints(declarations: string, place: string): ShaderMaterial {
  return waterMaterial({
    transparent: true,
    depthWrite: false,
    blending: AdditiveBlending,
    uniforms: { screenHeight },
    vertexShader: /* glsl */ `
      uniform float screenHeight;
      varying vec3 glow;
      ${declarations}
      void main() {
        vec3 point;
        float size;
        ${place}
        glow *= 1.0 - haze(point).a;
        gl_Position = projectionMatrix * viewMatrix * vec4(point, 1.0);
        gl_PointSize = size * screenHeight / max(gl_Position.w, 4.0);
      }`,
    fragmentShader: /* glsl */ `
      varying vec3 glow;
      void main() {
        gl_FragColor = vec4(glow, 1.0 - smoothstep(0.15, 0.5, distance(gl_PointCoord, vec2(0.5))));
      }`,
  });
}

/** Specks in a box that wraps around the camera. They give a sense of speed in open water. */
export function createPlankton(): Points {
  const positions = Float32Array.from({ length: 3 * PLANKTON }, () => 50 * Math.random());
  const plankton = new Points(
    new BufferGeometry().setAttribute('position', new BufferAttribute(positions, 3)),
    glowingPoints(
      '',
      /* glsl */ `
        point = cameraPosition + mod(position + 0.3 * time - cameraPosition, 50.0) - 25.0;
        size = 0.08;
        glow = vec3(0.3, 0.45, 0.45);`,
    ),
  );
  plankton.frustumCulled = false;
  return plankton;
}

/** Sparks where fish are eaten. The oldest are reused. */
export class Bursts extends Points {
  private next = 0;

  constructor() {
    super(
      new BufferGeometry()
        .setAttribute('position', new BufferAttribute(new Float32Array(3 * MOST_SPARKS), 3))
        .setAttribute('velocity', new BufferAttribute(new Float32Array(3 * MOST_SPARKS), 3))
        .setAttribute('birth', new BufferAttribute(new Float32Array(MOST_SPARKS).fill(-9), 1))
        .setAttribute('gold', new BufferAttribute(new Float32Array(MOST_SPARKS), 1)),
      glowingPoints(
        'attribute vec3 velocity; attribute float birth; attribute float gold;',
        /* glsl */ `
          float age = min(time - birth, 1.0);
          point = position + velocity * (1.0 - exp(-5.0 * age)) + vec3(0.0, 1.5 * age * age, 0.0);
          size = (0.24 + 0.16 * gold) * (1.0 - age);
          glow = mix(vec3(1.0, 0.45, 0.3), vec3(1.0, 0.6, 0.0), gold) * (1.0 - age * age);`,
      ),
    );
    this.frustumCulled = false;
  }

  burst(at: Vector3Like, isPrize: boolean): void {
    const { position, velocity, birth, gold } = this.geometry.attributes;
    const spread = new Vector3();
    for (let left = isPrize ? 120 : 16; left > 0; left--) {
      spread.randomDirection().multiplyScalar((isPrize ? 6 : 2.5) * Math.sqrt(Math.random()));
      position.setXYZ(this.next, at.x, at.y, at.z);
      velocity.setXYZ(this.next, spread.x, spread.y, spread.z);
      birth.setX(this.next, time.value);
      gold.setX(this.next, Number(isPrize));
      this.next = (this.next + 1) % MOST_SPARKS;
    }
    for (const attribute of [position, velocity, birth, gold]) attribute.needsUpdate = true;
  }
}
