import { misuse } from '../../../protocol/errors.ts';
import type { NumberField, Send, StructField } from '../../../protocol/field.ts';
import { checkValue } from '../../../protocol/value-check.ts';
import { type Component, component } from '../../data/declarations.ts';
import { checkOptions } from '../../data/definition-check.ts';
import { t, type VectorField } from '../../data/field-builders.ts';

export type Vec2 = Readonly<Record<'x' | 'y', number>>;
export type Vec3 = Readonly<Record<'x' | 'y' | 'z', number>>;

/** All that lies within `radius` of a box with these half extents. */
export interface Shape {
  readonly half: Vec3;
  readonly radius: number;
}

export type ShapeField = StructField<{
  readonly half: VectorField<'x' | 'y' | 'z'>;
  readonly radius: NumberField<'f32'>;
}>;

/** The field of a shape, for a component of the game's own, such as one that clients are sent. */
export function shapeField(): ShapeField;
export function shapeField<const S extends Send>(options: {
  readonly send: S;
}): ShapeField & { readonly send: S };
export function shapeField(options: { readonly send?: Send } = {}): ShapeField {
  checkOptions('shapeField()', options, ['send']);
  return t.struct({ half: t.vec3({ min: 0 }), radius: t.f32({ min: 0 }) }, options);
}

/** The shape that `colliders()` reads unless it is given another. */
export const collider: Component<'collider', ShapeField> = component('collider', shapeField());

const sizeField = t.f32({ min: 0 });

export function checkSize(thing: string, size: unknown): number {
  checkValue(sizeField, size, thing);
  return size as number;
}

export function checkShape(thing: string, shape: Shape): void {
  if (shape?.half === undefined && shape?.radius === undefined)
    throw misuse(thing, 'a shape, such as sphere(1)', shape);
  checkValue(collider.field, shape, thing);
}

/** In 2D, a circle. */
export function sphere(radius: number): Shape {
  return { half: { x: 0, y: 0, z: 0 }, radius: checkSize('sphere() radius', radius) };
}

/** It stands along y, and is 2 × (halfHeight + radius) tall. */
export function capsule(radius: number, halfHeight: number): Shape {
  return {
    half: { x: 0, y: checkSize('capsule() halfHeight', halfHeight), z: 0 },
    radius: checkSize('capsule() radius', radius),
  };
}

/** By its half extents. */
export function box(x: number, y: number, z = 0): Shape {
  return {
    half: { x: checkSize('box() x', x), y: checkSize('box() y', y), z: checkSize('box() z', z) },
    radius: 0,
  };
}
