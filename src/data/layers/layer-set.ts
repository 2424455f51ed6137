import { ShoalError } from '../../../protocol/errors.ts';
import type { Guid } from '../../../protocol/guid.ts';
import { type GroupKey, idOf } from './keys.ts';
import type { Layout } from './layout.ts';

/** A copy of one node's layers, read through its room's layout. */
export class LayerSet {
  readonly #choices: ReadonlyMap<Guid, Guid>;
  readonly #layout: Layout;

  constructor(choices: ReadonlyMap<Guid, Guid>, layout: Layout) {
    this.#choices = choices;
    this.#layout = layout;
  }

  /** The node's index in a group; undefined if the layout lacks the group. */
  index(group: GroupKey | Guid): number | undefined {
    const found = this.#layout.group(idOf('layers.index() group', group, 'layerGroup'));
    return found && (found.indices.get(this.#choices.get(found.id) as Guid) ?? 0);
  }

  /** False if the node follows the group's default, wherever that goes. */
  isChosen(group: GroupKey | Guid): boolean {
    return this.#choices.has(idOf('layers.isChosen() group', group, 'layerGroup'));
  }

  /** The node's choices, a value's GUID by its group's, which is the form to save and to spawn with. */
  toGuids(): Record<Guid, Guid> {
    return Object.fromEntries([...this.#choices].sort());
  }

  toJSON(): never {
    throw new ShoalError(
      'a LayerSet stands for indices, which change with the layout; save layers.toGuids() instead',
    );
  }
}
