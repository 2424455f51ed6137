import { misuse } from '../../protocol/errors.ts';
import type { Guid } from '../../protocol/guid.ts';
import type { Handle } from '../../protocol/handle.ts';
import { checkValue, isRecord } from '../../protocol/value-check.ts';
import { checkDeclaredList, checkOptions } from './definition-check.ts';
import { t } from './field-builders.ts';
import { idOf, type TagKey, type ValueKey } from './layers/keys.ts';

/** What a new node has beside its components. */
export interface Placement {
  readonly parent?: Handle | null;
  readonly active?: boolean;
  /** At most one value of each group: keys, or a value's GUID by its group's. */
  readonly layers?: readonly ValueKey[] | Readonly<Record<Guid, Guid>>;
  readonly tags?: readonly (TagKey | Guid)[];
}

/** A checked placement, by GUIDs. */
export interface Placed {
  readonly parent: Handle | null;
  readonly active: boolean;
  readonly layers: Readonly<Record<Guid, Guid>>;
  readonly tags: readonly Guid[];
}

export const nodeField = t.node();
export const flagField = t.bool();

export function checkPlacement(thing: string, placement: Placement): Placed {
  checkOptions(thing, placement, ['parent', 'active', 'layers', 'tags']);
  const { parent = null, active = true, layers = [], tags = [] } = placement;
  checkValue(nodeField, parent, `${thing} parent`);
  checkValue(flagField, active, `${thing} active`);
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
  return { parent, active, layers: choices, tags: tags.map((tag) => idOf(`${thing} tags`, tag, 'tag')) };
}
