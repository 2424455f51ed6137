/** Checks a query's arguments as it lays them out for native/kernels/collision/queries.h, and reads hits back. */
import { misuse, ShoalError } from '../../../protocol/errors.ts';
import { type Mask, scalarRanges } from '../../../protocol/field.ts';
import type { Handle } from '../../../protocol/handle.ts';
import { limits } from '../../../protocol/limits.ts';
import { isMask } from '../../../protocol/value-check.ts';
import { checkInteger } from '../../data/definition-check.ts';
import { LayerMask, MASK_WORDS } from '../../data/layers/layer-mask.ts';
import { type Layout, labelOf } from '../../data/layers/layout.ts';
import type { ReadonlyColumn } from '../../data/storage/live-types.ts';
import type { Hit, Hits, IgnoredByRow, RowRange, VectorColumns } from './query-types.ts';
import type { Vec3 } from './shapes.ts';

/** Doubles in a mask, a Probe and a hit. */
export const MASK_DOUBLES = MASK_WORDS / 2;
export const PROBE_DOUBLES = 7;
export const HIT_DOUBLES = 8;

// Doubles of a Probe.
export const ORIGIN = 0;
export const DIRECTION = 3;
export const IGNORED = 6;

// Columns of hits.
const DISTANCE = 1;
const POINT = 2;
const NORMAL = 5;

const AXES = ['x', 'y', 'z', 'w'] as const;
const LARGEST = scalarRanges.f32[1];
const EVERYTHING = new Uint32Array(MASK_WORDS).fill(~0);

export function checkMask(thing: string, mask: unknown): void {
  if (mask !== undefined && !(mask instanceof LayerMask) && !isMask(mask))
    throw misuse(thing, "a group's mask(…) or everything", mask);
}

/** The bits of a mask that must be of the physics group. */
export function physicsBits(thing: string, layout: Layout, mask: Mask | undefined): Uint32Array {
  if (mask === undefined) return EVERYTHING;
  const { physics } = layout;
  if (!physics || mask?.group !== physics.id) {
    checkMask(`${thing} mask`, mask);
    if (!physics)
      throw new ShoalError(
        `${thing} mask: no physics group is bound; bind one in layers.json, or with builder.physics()`,
      );
    if (mask.group.toLowerCase() !== physics.id)
      throw misuse(`${thing} mask`, `a mask of the physics group ${labelOf(physics)}`, mask.group);
  }
  return layout.bind(mask).words;
}

function isCoordinate(value: unknown): value is number {
  return typeof value === 'number' && Math.abs(value) <= LARGEST;
}

/** Writes `axes` numbers, and a z of 0 if those are two. */
export function packVector(
  thing: string,
  vector: unknown,
  axes: number,
  into: Float64Array,
  at: number,
): void {
  if (typeof vector !== 'object' || vector === null)
    throw misuse(thing, `an object with {${AXES.slice(0, axes).join(', ')}}`, vector);
  const { x, y, z, w } = vector as Record<string, unknown>;
  into[at] = coordinate(thing, 'x', x);
  into[at + 1] = coordinate(thing, 'y', y);
  into[at + 2] = axes > 2 ? coordinate(thing, 'z', z) : 0;
  if (axes > 3) into[at + 3] = coordinate(thing, 'w', w);
}

function coordinate(thing: string, axis: string, value: unknown): number {
  if (!isCoordinate(value)) throw misuse(`${thing}.${axis}`, 'a finite number', value);
  return value;
}

export function ignoredNode(thing: string, node: unknown): number {
  if (node === null || node === undefined) return 0;
  if (!Number.isSafeInteger(node)) throw misuse(`${thing} ignore`, 'a node handle or null', node);
  return node as number;
}

/** Returns how many rows there are. */
export function checkRows(thing: string, rows: RowRange): number {
  checkInteger(`${thing} rows.start`, rows?.start, 0, limits.elements);
  checkInteger(`${thing} rows.end`, rows.end, rows.start, limits.elements);
  return rows.end - rows.start;
}

export function packColumns(
  thing: string,
  { start, end }: RowRange,
  columns: VectorColumns<Vec3>,
  axes: number,
  probes: Float64Array,
  offset: number,
): void {
  if (axes === 2) fillProbes(probes, offset + 2, end - start, 0);
  for (let axis = 0; axis < axes; axis++) {
    const name = AXES[axis] as keyof Vec3;
    const column = columns?.[name];
    if (typeof column !== 'object' || column === null) throw misuse(`${thing}.${name}`, 'a column', column);
    const stopped = copyCoordinates(column, start, end, probes, offset + axis);
    if (stopped < end) throw misuse(`${thing}.${name}[${stopped}]`, 'a finite number', column[stopped]);
  }
}

/** Returns the row where it stopped. With no error to build, the loop keeps its numbers unboxed. */
function copyCoordinates(
  column: ReadonlyColumn,
  start: number,
  end: number,
  probes: Float64Array,
  offset: number,
): number {
  let row = start;
  for (let at = offset; row < end && isCoordinate(column[row]); at += PROBE_DOUBLES)
    probes[at] = column[row++];
  return row;
}

function fillProbes(probes: Float64Array, offset: number, count: number, value: number): void {
  for (let probe = 0; probe < count; probe++) probes[probe * PROBE_DOUBLES + offset] = value;
}

export function packIgnored(
  thing: string,
  { start, end }: RowRange,
  ignore: IgnoredByRow | undefined,
  probes: Float64Array,
): void {
  if (!ignore || (typeof ignore !== 'function' && typeof ignore !== 'object')) {
    fillProbes(probes, IGNORED, end - start, ignoredNode(thing, ignore));
    return;
  }
  for (let row = start, at = IGNORED; row < end; row++, at += PROBE_DOUBLES) {
    const node = typeof ignore === 'function' ? ignore(row) : ignore[row];
    if (node === undefined) throw misuse(`${thing} ignore[${row}]`, 'a node handle or 0', node);
    probes[at] = ignoredNode(thing, node);
  }
}

export function readVector(from: Float64Array, at: number, axes: number): Vec3 {
  return (
    axes === 2 ? { x: from[at], y: from[at + 1] } : { x: from[at], y: from[at + 1], z: from[at + 2] }
  ) as Vec3;
}

export function readHit(from: Float64Array, at: number, axes: number): Hit | null {
  if (from[at] === 0) return null;
  return {
    node: from[at] as Handle,
    distance: from[at + DISTANCE],
    point: readVector(from, at + POINT, axes),
    normal: readVector(from, at + NORMAL, axes),
  };
}

export function hitColumns(hits: Float64Array, count: number, axes: number): Hits {
  const column = (index: number): Float64Array => hits.subarray(index * count, (index + 1) * count);
  const vector = (first: number): Hits['point'] =>
    Object.fromEntries(
      AXES.slice(0, axes).map((name, axis) => [name, column(first + axis)]),
    ) as Hits['point'];
  return {
    node: column(0) as unknown as Hits['node'],
    distance: column(DISTANCE),
    point: vector(POINT),
    normal: vector(NORMAL),
  };
}
