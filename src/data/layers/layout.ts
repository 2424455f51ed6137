import type { Mask } from '../../../protocol/field.ts';
import type { LayoutIds } from '../../../protocol/fingerprint.ts';
import { type Guid, NIL_GUID } from '../../../protocol/guid.ts';
import type { Asset } from './keys.ts';
import { LayerMask, MASK_WORDS } from './layer-mask.ts';

/** The groups whose value every node stores in a byte of its own. */
export const INLINE_GROUPS = 16;

export interface GroupAsset extends Asset {
  /** By index, so the default is first. */
  readonly values: readonly Asset[];
  /** Whether it has a byte column although it is past the inline groups. */
  readonly dense: boolean;
}

/** Validated and interned, as plain data: groups by slot, and tags by id. */
export interface LayoutTables {
  readonly groups: readonly GroupAsset[];
  readonly tags: readonly Asset[];
  readonly physics: Guid | null;
  readonly rendering: Guid | null;
  /** The pairs of physics values that do not collide. They give no index, so the fingerprint leaves them out. */
  readonly ignoreCollisions?: readonly (readonly Guid[])[];
}

export interface Group extends GroupAsset {
  readonly slot: number;
  readonly indices: ReadonlyMap<Guid, number>;
}

export function idsOf({ groups, tags, physics, rendering }: LayoutTables): LayoutIds {
  const ids = (assets: readonly Asset[]): Guid[] => assets.map(({ id }) => id);
  return {
    groups: groups.map(({ id, values }) => ({ id, values: ids(values) })),
    tags: ids(tags),
    physics,
    rendering,
  };
}

/** A name and a GUID, for messages. */
export function labelOf({ id, name }: Asset): string {
  return name && name !== id ? `"${name}" (${id})` : id;
}

function indicesOf(assets: readonly Asset[]): Map<Guid, number> {
  return new Map(assets.map(({ id }, index) => [id, index]));
}

function collisionMatrixOf(physics: Group | undefined, ignored: readonly (readonly Guid[])[]): Uint32Array {
  const matrix = new Uint32Array((physics?.values.length ?? 1) * MASK_WORDS).fill(~0);
  for (const pair of ignored) {
    const [first, second] = pair.map((id) => physics?.indices.get(id));
    if (first === undefined || second === undefined) continue;
    matrix[first * MASK_WORDS + (second >> 5)] &= ~(1 << second);
    matrix[second * MASK_WORDS + (first >> 5)] &= ~(1 << first);
  }
  return matrix;
}

const CONSEQUENCES = {
  group: 'nodes keep their choice for when it returns, and its masks match nothing',
  value: "nodes fall back to the group's default, and masks set no bit for it",
  tag: 'nodes do not have it',
} as const;

/** Turns GUIDs into the compact indices that a tick reads. It never changes while a room runs. */
export class Layout {
  readonly groups: readonly Group[];
  readonly tags: readonly Asset[];
  readonly physics: Group | undefined;
  readonly rendering: Group | undefined;
  /** For each index of the physics group, the mask of those that it collides with. */
  readonly collisionMatrix: Uint32Array;
  private readonly slots: ReadonlyMap<Guid, number>;
  private readonly tagIds: ReadonlyMap<Guid, number>;
  private readonly boundMasks = new WeakMap<Mask, LayerMask>();
  private readonly warned = new Set([NIL_GUID]);
  private readonly warn: (message: string) => void;

  constructor(tables: LayoutTables, warn: (message: string) => void) {
    this.groups = tables.groups.map((group, slot) => ({ ...group, slot, indices: indicesOf(group.values) }));
    this.tags = tables.tags;
    this.slots = indicesOf(tables.groups);
    this.tagIds = indicesOf(tables.tags);
    this.warn = warn;
    this.physics = this.groups.find(({ id }) => id === tables.physics);
    this.rendering = this.groups.find(({ id }) => id === tables.rendering);
    this.collisionMatrix = collisionMatrixOf(this.physics, tables.ignoreCollisions ?? []);
  }

  /** Like the next two, it gives undefined for a GUID that the layout lacks, and warns of it once. */
  group(id: Guid): Group | undefined {
    const slot = this.slots.get(id);
    return slot === undefined ? this.missing('group', id) : this.groups[slot];
  }

  indexIn(group: Group, id: Guid): number | undefined {
    return group.indices.get(id) ?? this.missing('value', id);
  }

  tagId(id: Guid): number | undefined {
    return this.tagIds.get(id) ?? this.missing('tag', id);
  }

  /** A mask as the 256 bits that it means here. */
  bind<G extends Guid>(mask: Mask<G>): LayerMask<G> {
    if (mask instanceof LayerMask && mask.resolved === this.group(mask.group)) return mask;
    let bound = this.boundMasks.get(mask);
    if (!bound) {
      bound = LayerMask.of(mask, this);
      if (Object.isFrozen(mask) && Object.isFrozen(mask.values)) this.boundMasks.set(mask, bound);
    }
    return bound as LayerMask<G>;
  }

  private missing(what: keyof typeof CONSEQUENCES, id: Guid): undefined {
    if (!this.warned.has(id)) this.warn(`the ${what} ${id} is not in the layout: ${CONSEQUENCES[what]}`);
    this.warned.add(id);
    return undefined;
  }
}
