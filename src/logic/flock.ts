import { misuse, ShoalError } from '../../protocol/errors.ts';
import { type Field, type StructField, scalarRanges } from '../../protocol/field.ts';
import { shapeOf } from '../../protocol/fingerprint.ts';
import { checkValue } from '../../protocol/value-check.ts';
import type { Component, Kind, Resource } from '../data/declarations.ts';
import {
  checkDeclared,
  checkName,
  checkOptions,
  checkPositive,
  declarationOf,
} from '../data/definition-check.ts';
import { t, type VectorField } from '../data/field-builders.ts';
import { FlockStage } from '../data/kernels.ts';
import { STRUCTURE } from '../data/storage/memory.ts';
import type { Part } from '../data/table.ts';
import type { Job } from './jobs/job.ts';
import { reorderJob } from './reorder-rows.ts';
import { checkComponentOf } from './systems/define-system.ts';
import { ownerOf, type Plan, type System, type Workshop } from './systems/system.ts';
import type { ComponentOf } from './systems/system-types.ts';

type Vec3 = VectorField<'x' | 'y' | 'z'>;
type Point = Readonly<Record<'x' | 'y' | 'z', number>>;

interface Bounds {
  readonly min: Point;
  readonly max: Point;
}

export interface FlockOptions<K extends Kind = Kind> {
  /** Otherwise "flock-" and the kind's name. */
  readonly name?: string;
  readonly each: K;
  readonly position: ComponentOf<K> & Component<string, Vec3>;
  readonly velocity: ComponentOf<K> & Component<string, Vec3>;
  /** A boid's neighbours are all others closer than this. */
  readonly radius: number;
  /** The weights of the three rules; 2 unless given. */
  readonly separation?: number;
  readonly alignment?: number;
  readonly cohesion?: number;
  /** 5 to 10 unless given. */
  readonly speed?: { readonly min: number; readonly max: number };
  /** Walls that boids bounce off: fixed, or a resource with `min` and `max`. Without them space has no end. */
  readonly bounds?: Bounds | Resource<string, StructField<{ readonly min: Vec3; readonly max: Vec3 }>>;
}

const OPTIONS = [
  'name',
  'each',
  'position',
  'velocity',
  'radius',
  'separation',
  'alignment',
  'cohesion',
  'speed',
  'bounds',
];
const DEFAULT_WEIGHT = 2;
const DEFAULT_SPEED = { min: 5, max: 10 };
/** In this many ticks boids cross about a cell, and gathering them starts to miss the cache. */
const TICKS_BETWEEN_REORDERS = 16;
/** Where the bounds are in the kernel's settings. */
const BOUNDS_AT = 7;
const AXES = ['x', 'y', 'z'] as const;

const vec3 = t.vec3();
const corner = (value: number): Point => ({ x: value, y: value, z: value });
const boundsField = t.struct({ min: vec3, max: vec3 });
const ENDLESS: Bounds = { min: corner(scalarRanges.f32[0]), max: corner(scalarRanges.f32[1]) };

/** Separation, alignment and cohesion for one kind, as native jobs. It moves the boids too. */
export function flock<K extends Kind>(options: FlockOptions<K>): System {
  checkOptions('flock()', options, OPTIONS);
  checkDeclared('flock() each', options.each, 'kind');
  const { each, name = `flock-${each.name}`, bounds } = options;
  checkName('flock() name', name);
  checkFlock(ownerOf({ name }), options as FlockOptions);
  return {
    declares: 'system',
    name,
    uses: [each, options.position, options.velocity, ...(isResource(bounds) ? [bounds] : [])],
    plan: (workshop) => planFlock(ownerOf({ name }, workshop.prefix), options as FlockOptions, workshop),
  };
}

function isResource(bounds: FlockOptions['bounds']): bounds is Extract<FlockOptions['bounds'], Resource> {
  return declarationOf(bounds) === 'resource';
}

function checkVec3(thing: string, field: Field | undefined): void {
  const shape = field && shapeOf(field);
  if (shape !== shapeOf(vec3)) throw misuse(thing, 'a t.vec3()', shape);
}

function checkFlock(thing: string, options: FlockOptions): void {
  const { each, position, velocity, radius, speed = DEFAULT_SPEED, bounds = ENDLESS } = options;
  for (const [role, component] of Object.entries({ position, velocity })) {
    checkComponentOf(`${thing} ${role}`, each, component);
    checkVec3(`${thing} ${role}`, component.field);
    if (Object.values(each.components).some(({ name, optional }) => optional && name === component.name)) {
      throw misuse(`${thing} ${role}`, 'a component that is not optional', component);
    }
  }
  if (position.name === velocity.name)
    throw misuse(`${thing} velocity`, 'another component than position', velocity);
  checkPositive(`${thing} radius`, radius);
  for (const rule of ['separation', 'alignment', 'cohesion'] as const) {
    checkValue(t.f32(), options[rule] ?? DEFAULT_WEIGHT, `${thing} ${rule}`);
  }
  checkOptions(`${thing} speed`, speed, ['min', 'max']);
  checkValue(t.f32({ min: 0 }), speed.min, `${thing} speed.min`);
  checkValue(t.f32({ min: speed.min }), speed.max, `${thing} speed.max`);
  if (isResource(bounds)) {
    for (const side of ['min', 'max'] as const)
      checkVec3(`${thing} bounds.${side}`, bounds.field.fields[side]);
  } else {
    checkValue(boundsField, bounds, `${thing} bounds`);
    packBounds(`${thing} bounds`, bounds);
  }
}

function packBounds(thing: string, { min, max }: Bounds): number[] {
  const empty = AXES.find((axis) => !(min?.[axis] <= max?.[axis]));
  if (empty) throw misuse(thing, `min.${empty} to be at most max.${empty}, ${max?.[empty]}`, min?.[empty]);
  return [min.x, min.y, min.z, max.x, max.y, max.z];
}

function planFlock(owner: string, options: FlockOptions, { state, carve, dt }: Workshop): Plan {
  const { kernels } = state;
  const { radius, speed = DEFAULT_SPEED, bounds = ENDLESS } = options;
  const table = state.table(options.each);
  const parts = [options.position, options.velocity].map(({ name }) => table.parts.get(name) as Part);
  const [x, y, z, vx, vy, vz] = parts.flatMap((part) =>
    part.columns.map(({ array }) => array as Float32Array),
  );
  const [boundsPart] = isResource(bounds) ? state.table(bounds).parts.values() : [];

  const weights = [options.separation, options.alignment, options.cohesion].map(
    (weight) => weight ?? DEFAULT_WEIGHT,
  );
  const constants = [radius, dt, ...weights, speed.min, speed.max];
  const settings = carve('f32', BOUNDS_AT + 2 * AXES.length);
  const words = carve('u32', kernels.flockScratchBytes(table.max) / 4);
  const scratch = new Uint8Array(words.buffer, words.byteOffset, words.byteLength);
  // How many rows were sorted. A later serial system may spawn more.
  const sorted = carve('u32', 1);

  const columns = parts.map(({ dependency }) => dependency);
  const stageJob = (stage: number): Job => ({
    owner,
    reads: [STRUCTURE, ...columns, ...(boundsPart ? [boundsPart.dependency] : [])],
    writes: [`${owner} scratch`, ...(stage === FlockStage.steer ? columns : [])],
    prepare() {
      if (stage === FlockStage.locate) {
        const box = (boundsPart?.store.read(0) ?? bounds) as Bounds;
        settings.set(constants);
        settings.set(packBounds('its bounds', box), BOUNDS_AT);
        sorted[0] = table.count;
      }
      return kernels.flockChunks(stage, table.count, settings);
    },
    run(chunk) {
      if (kernels.flockRun(stage, chunk, table.count, settings, scratch, x, y, z, vx, vy, vz) === 1) return;
      throw new ShoalError(
        `it made a NaN, since a position or velocity of "${table.name}" is infinite or huge`,
      );
    },
  });

  const rowsToReorder = (): number => (state.tick % TICKS_BETWEEN_REORDERS === 1 ? sorted[0] : 0);
  return {
    jobs: Object.values(FlockStage).map(stageJob),
    afterwards: [reorderJob(`${owner}, reordering`, state.kernels, table, words, rowsToReorder)],
  };
}
