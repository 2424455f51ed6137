import { misuse } from '../../protocol/errors.ts';
import type { Guid } from '../../protocol/guid.ts';
import type { Handle } from '../../protocol/handle.ts';
import { checkValue, isRecord } from '../../protocol/value-check.ts';
import { checkDeclaredList, checkOptions } from './definition-check.ts';
import { t } from './field-builders.ts';
import { idOf, type TagKey, type ValueKey } from './layers/keys.ts';
import { templateId } from './scenes/catalog.ts';
import type { State } from './state.ts';

/** What a new node has beside its components. */
export interface Placement {
  /** A prefab's GUID. The node is its root, and the values and the rest of the placement override that. */
  readonly prefab?: Guid;
  readonly parent?: Handle | null;
  /** A loaded scene's GUID, for a node without a parent. Otherwise such a node is persistent. */
  readonly scene?: Guid | null;
  readonly active?: boolean;
  /** At most one value of each group: keys, or a value's GUID by its group's. */
  readonly layers?: readonly ValueKey[] | Readonly<Record<Guid, Guid>>;
  readonly tags?: readonly (TagKey | Guid)[];
}

/** A checked placement, by GUIDs. */
export interface Placed {
  readonly prefab?: Guid;
  readonly parent: Handle | null;
  readonly scene: Guid | null;
  readonly active?: boolean;
  readonly layers: Readonly<Record<Guid, Guid>>;
  readonly tags: readonly Guid[];
}

export const nodeField = t.node();
export const flagField = t.bool();

export function checkPlacement(thing: string, placement: Placement): Placed {
  checkOptions(thing, placement, ['prefab', 'parent', 'scene', 'active', 'layers', 'tags']);
  const { prefab, parent = null, scene = null, active, layers = [], tags = [] } = placement;
  checkValue(nodeField, parent, `${thing} parent`);
  checkValue(flagField, active ?? true, `${thing} active`);
  if (!Array.isArray(tags)) throw misuse(`${thing} tags`, 'a list', tags);
  if (!isRecord(layers)) checkDeclaredList(`${thing} layers`, layers, 'layerValue');

  const pairs = isRecord(layers) ? Object.entries(layers) : layers.map(({ group, id }) => [group, id]);
  const choices: Record<Guid, Guid> = {};
  for (const [given, value] of pairs) {
    const group = idOf(`${thing} layers`, given, 'layerGroup');
    if (group in choices)
      throw misuse(`${thing} layers`, `one value of the group ${group}`, [choices[group], value]);
    choices[group] = idOf(`${thing} layers`, value as Guid, 'layerValue');
  }
  return {
    prefab: prefab === undefined ? undefined : templateId('prefab', prefab),
    parent,
    scene: scene === null ? null : templateId('scene', scene),
    active,
    layers: choices,
    tags: tags.map((tag) => idOf(`${thing} tags`, tag, 'tag')),
  };
}

/** False if the parent is gone, or the scene is not loaded. */
export function isPlaceable(state: State, { parent, scene }: Placed): boolean {
  return parent ? state.rowOf(parent) >= 0 : scene === null || state.scenes.numberOf(scene) > 0;
}
