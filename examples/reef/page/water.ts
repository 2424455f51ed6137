/** The light under water, which every material shares. */
import {
  BackSide,
  ColorManagement,
  DoubleSide,
  type IUniform,
  Mesh,
  ShaderMaterial,
  type ShaderMaterialParameters,
  SphereGeometry,
} from 'three';

// The shaders work in the screen's own colours, so none is converted.
ColorManagement.enabled = false;

export const SURFACE = 44;
/** Seconds of play. */
export const time: IUniform<number> = { value: 0 };

const WATER = /* glsl */ `
  uniform float time;
  const vec3 SUN = normalize(vec3(0.25, 0.85, 0.45));

  vec3 waterColor(vec3 ray) {
    vec3 color = mix(vec3(0.01, 0.17, 0.33), vec3(0.01, 0.33, 0.56), smoothstep(-0.45, 0.08, ray.y));
    float sun = max(dot(ray, SUN), 0.0);
    return color + vec3(0.18, 0.55, 0.44) * sun * sun * sun + vec3(0.02, 0.16, 0.16) * max(ray.y, 0.0);
  }

  // The water's colour in front of a point, and how much of the point it hides.
  vec4 haze(vec3 point) {
    vec3 ray = point - cameraPosition;
    float far = length(ray);
    return vec4(waterColor(ray / far), 1.0 - exp(-far * far / 6400.0));
  }

  float caustics(vec2 at) {
    at += 0.7 * sin(at.yx * 0.83 + time * 0.9);
    at += 0.35 * sin(at.yx * 1.9 - time * 1.2);
    float line = 1.0 - min(abs(sin(at.x) + sin(at.y + 0.4 * at.x)), 1.0);
    return line * line * line;
  }
`;

/** A material whose shaders can use the functions above. */
export function waterMaterial(parameters: ShaderMaterialParameters): ShaderMaterial {
  return new ShaderMaterial({
    ...parameters,
    uniforms: { ...parameters.uniforms, time },
    vertexShader: WATER + parameters.vertexShader,
    fragmentShader: WATER + parameters.fragmentShader,
  });
}

/** Vertex colours under sun, caustics and haze. `bend` is GLSL that defines `vec3 bend(vec3 position)`. */
export function solidMaterial(bend: string, uniforms: Record<string, IUniform> = {}): ShaderMaterial {
  const varyings = 'varying vec3 lit; varying vec3 dappled; varying vec2 ground;';
  return waterMaterial({
    uniforms,
    vertexColors: true,
    side: DoubleSide,
    vertexShader: /* glsl */ `${varyings} ${bend}
      void main() {
        vec3 point = (modelMatrix * vec4(bend(position), 1.0)).xyz;
        vec3 facing = normalize(mat3(modelMatrix) * normal);
        float sun = max(dot(facing, SUN), 0.0);
        float rim = 1.0 - abs(dot(facing, normalize(cameraPosition - point)));
        vec3 light = vec3(0.68, 0.72, 0.82) + 0.08 * facing.y + vec3(0.36, 0.36, 0.2) * sun;
        vec4 water = haze(point);
        lit = mix(color.rgb * light + vec3(0.03, 0.12, 0.15) * rim * rim * rim, water.rgb, water.a);
        dappled = vec3(0.2, 0.29, 0.26) * sun * (1.0 - water.a);
        ground = point.xz * 0.95;
        gl_Position = projectionMatrix * viewMatrix * vec4(point, 1.0);
      }`,
    fragmentShader: /* glsl */ `${varyings}
      void main() {
        gl_FragColor = vec4(lit + dappled * caustics(ground), 1.0);
      }`,
  });
}

/** What lies behind everything: deep water, the rippling surface, and shafts of sunlight. */
export function createOpenWater(): Mesh {
  const material = waterMaterial({
    side: BackSide,
    depthWrite: false,
    vertexShader: /* glsl */ `
      varying vec3 direction;
      void main() {
        direction = position;
        gl_Position = projectionMatrix * viewMatrix * vec4(cameraPosition + position, 1.0);
      }`,
    fragmentShader: /* glsl */ `
      varying vec3 direction;
      void main() {
        vec3 ray = normalize(direction);
        float around = atan(ray.x - 0.3 * ray.y, ray.z - 0.3 * ray.y);
        float shafts = sin(around * 13.0 + time * 0.3) * sin(around * 29.0 - time * 0.4)
          + 0.35 * sin(around * 61.0 + time * 0.5);
        float high = smoothstep(0.0, 0.6, ray.y);
        float reach = (${SURFACE}.0 - cameraPosition.y) / max(ray.y, 0.01);
        float ripples = caustics((cameraPosition.xz + ray.xz * reach) * 0.4) * exp(-reach / 45.0);
        float light = 0.3 * smoothstep(-0.3, 1.3, shafts) * high + 0.7 * ripples * high;
        gl_FragColor = vec4(waterColor(ray) + vec3(0.6, 0.85, 0.8) * light, 1.0);
      }`,
  });
  const water = new Mesh(new SphereGeometry(350, 16, 12), material);
  water.frustumCulled = false;
  // Drawn after the solids, so that its shader runs only where nothing hides it.
  water.renderOrder = 1;
  return water;
}

/** For a solid that does not bend. */
export const STILL = 'vec3 bend(vec3 point) { return point; }';
