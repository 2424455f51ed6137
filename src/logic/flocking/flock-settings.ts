/** Packs a flock's options for the kernel. native/kernels/flock/settings.h has the same layout. */
import { ByteWriter } from '../../../protocol/bytes.ts';
import { ShoalError } from '../../../protocol/errors.ts';
import type { Mask } from '../../../protocol/field.ts';
import { limits } from '../../../protocol/limits.ts';
import { type Group, INLINE_GROUPS, type Layout, labelOf } from '../../data/layers/layout.ts';
import { inexactFunctions } from '../math/inexact.ts';
import {
  axesOf,
  type FlockOptions,
  RULES,
  type RuleOptions,
  type SpeciesOptions,
  speedsOf,
} from './flock-options.ts';

// The words that change from tick to tick come first.
export const MIN_AT = 0;
export const MAX_AT = 3;
export const TICK_AT = 6;

const DEFAULT_WEIGHT = 2;
/** Chasing and fleeing reach a boid's top speed in half a second, unless given a weight. */
const URGENCY = 2;
const EDGES = ['hard', 'soft', 'wrap'];

/** The group whose values tell species apart; undefined if there are none, or the layout lacks it. */
export function speciesGroupOf(owner: string, { species }: FlockOptions, layout: Layout): Group | undefined {
  const group = species?.length ? layout.group(species[0].value.group) : undefined;
  if (group && group.slot >= INLINE_GROUPS && !group.dense) {
    throw new ShoalError(
      `${owner}: its species' group ${labelOf(group)} is past the first ${INLINE_GROUPS}; list it earlier, or make it dense`,
    );
  }
  return group;
}

export function packSettings(owner: string, options: FlockOptions, layout: Layout, dt: number): Uint8Array {
  const { radius, species = [], edges = 'hard', alignment } = options;
  const speeds = speedsOf(options.speed);
  const defaultWeights = {
    chase: URGENCY * speeds.max,
    flee: URGENCY * speeds.flee,
  } as Partial<Record<(typeof RULES)[number], number>>;
  const isIdle = {
    chase: !species.some(({ chases }) => chases),
    flee: !species.some(({ flees }) => flees),
  } as Record<string, boolean>;
  const rules = RULES.map((name) => {
    const given = options[name];
    const rule: RuleOptions = typeof given === 'number' ? { weight: given } : (given ?? {});
    const cosine = inexactFunctions.cos((rule.angle ?? 2 * Math.PI) / 2);
    const weight = isIdle[name] ? 0 : (rule.weight ?? defaultWeights[name] ?? DEFAULT_WEIGHT);
    return { weight, radius: rule.radius ?? radius, view: cosine * Math.abs(cosine) };
  });
  const reach =
    Math.max(0, ...rules.filter(({ weight }) => weight !== 0).map((rule) => rule.radius)) || radius;
  // By default an edge can turn round a boid that comes straight at it at top speed.
  const soft = typeof edges === 'object' ? edges : {};
  const { margin = radius, weight = (2 * speeds.flee * speeds.flee) / margin } = soft;

  const writer = new ByteWriter().raw(new Uint8Array(4 * (TICK_AT + 1)));
  const floats = (...values: number[]): void => {
    for (const value of values) writer.number('f32', value);
  };
  writer.number('u32', axesOf(options).length);
  floats(dt, reach, ...rules.flatMap((rule) => [rule.weight, rule.radius, rule.view]));
  writer.number('u32', typeof alignment === 'object' && alignment.withSelf ? 1 : 0);
  floats(options.maxForce ?? 0);
  writer
    .number('u32', options.maxNeighbours ?? 0)
    .number('u32', EDGES.indexOf(typeof edges === 'object' ? 'soft' : edges));
  floats(margin, weight);
  packSpecies(owner, options, layout, writer);
  return writer.bytes();
}

/** Values that behave alike, and that no mask tells apart, are one species to the kernel. */
function packSpecies(owner: string, options: FlockOptions, layout: Layout, writer: ByteWriter): void {
  const { species = [] } = options;
  const values = speciesGroupOf(owner, options, layout)?.values ?? [];
  const masks = species
    .flatMap(({ schoolsWith, chases, flees }) => [schoolsWith, chases, flees])
    .filter((mask) => mask !== undefined);
  const kinds: {
    readonly index: number;
    readonly listed: SpeciesOptions | undefined;
    readonly signature: string;
  }[] = [];
  const speciesOfLayer = new Uint8Array(limits.valuesPerGroup);
  for (const [index, { id }] of values.entries()) {
    const listed = species.find(({ value }) => value.id === id);
    const signature = listed ? id : masks.map((mask) => layout.bind(mask).hasIndex(index)).join();
    if (!kinds.some((kind) => kind.signature === signature)) kinds.push({ index, listed, signature });
    speciesOfLayer[index] = kinds.findIndex((kind) => kind.signature === signature);
  }
  if (kinds.length > limits.species) {
    throw new ShoalError(`${owner} tells ${kinds.length} species apart, and the limit is ${limits.species}`);
  }

  const bitsWhere = (test: (kind: (typeof kinds)[number]) => boolean): number =>
    kinds.reduce((bits, kind, bit) => (test(kind) ? bits | (1 << bit) : bits), 0);
  const bitsOf = (mask: Mask | undefined): number =>
    mask ? bitsWhere(({ index }) => layout.bind(mask).hasIndex(index)) : 0;
  for (let bit = 0; bit < limits.species; bit++) {
    const listed = kinds[bit]?.listed;
    const { min, max, flee } = speedsOf(listed?.speed, speedsOf(options.speed));
    for (const speed of [min, max, flee]) writer.number('f32', speed);
    // The values that are not listed school with each other.
    const schoolsWith = listed?.schoolsWith
      ? bitsOf(listed.schoolsWith)
      : bitsWhere((kind) => kind.listed === listed);
    for (const bits of [schoolsWith, bitsOf(listed?.chases), bitsOf(listed?.flees)])
      writer.number('u32', bits);
  }
  writer.raw(speciesOfLayer);
}
