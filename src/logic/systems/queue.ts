import type { ByteWriter } from '../../../protocol/bytes.ts';
import type { Amount, Patch } from '../../../protocol/field-types.ts';
import type { Guid } from '../../../protocol/guid.ts';
import type { Component, GameEvent, Kind, Resource } from '../../data/declarations.ts';
import { type GroupKey, idOf, type TagKey, type ValueKey, valueIdIn } from '../../data/layers/keys.ts';
import { checkPlacement, type Placement } from '../../data/placement.ts';
import { templateId } from '../../data/scenes/catalog.ts';
import type { NodeValues } from '../../data/world.ts';
import type { MaybeNode } from '../../data/world-view.ts';
import type { Change, ChangeCodec } from './change-codec.ts';

/**
 * Changes that take effect as the tick ends, in system order and then row order. Any system may queue any change.
 * Each does what the World's method of that name does, so one to a node that is gone by then does nothing.
 */
export class Queue {
  private readonly write: (change: Change, ...values: unknown[]) => void;

  constructor(codec: ChangeCodec, writer: ByteWriter) {
    this.write = codec.write.bind(codec, writer);
  }

  /** If the kind is full by then, the game's `onFull` is called instead. */
  spawn<K extends Kind>(kind: K, values?: NodeValues<K>, placement?: Placement): void {
    this.write('spawn', kind, values ?? {}, placement && checkPlacement('spawn() placement', placement));
  }

  /** If a kind is full by then, `onFull` is called as for a spawn. */
  clone(node: MaybeNode): void {
    this.write('clone', node);
  }

  despawn(node: MaybeNode): void {
    this.write('despawn', node);
  }

  set<C extends Component>(node: MaybeNode, component: C, value: Patch<C['field']>): void {
    this.write('set', node, component, value);
  }

  /** Several adds to one field in a tick all count, where the last of several sets would win. */
  add<C extends Component>(node: MaybeNode, component: C, amount: Amount<C['field']>): void {
    this.write('add', node, component, amount);
  }

  remove(node: MaybeNode, component: Component): void {
    this.write('remove', node, component);
  }

  addToResource<R extends Resource>(resource: R, amount: Amount<R['field']>): void {
    this.write('addToResource', resource, amount);
  }

  emit<E extends GameEvent>(event: E, value: Patch<E['field']>): void {
    this.write('emit', event, value);
  }

  setLayer<G extends Guid>(
    node: MaybeNode,
    group: GroupKey<G> | Guid,
    value: ValueKey<NoInfer<G>> | Guid,
  ): void {
    const groupId = idOf('setLayer() group', group, 'layerGroup');
    this.write('setLayer', node, groupId, valueIdIn('setLayer() value', groupId, value));
  }

  resetLayer(node: MaybeNode, group: GroupKey | Guid): void {
    this.write('resetLayer', node, idOf('resetLayer() group', group, 'layerGroup'));
  }

  addTag(node: MaybeNode, tag: TagKey | Guid): void {
    this.write('addTag', node, idOf('addTag() tag', tag, 'tag'));
  }

  removeTag(node: MaybeNode, tag: TagKey | Guid): void {
    this.write('removeTag', node, idOf('removeTag() tag', tag, 'tag'));
  }

  setParent(node: MaybeNode, parent: MaybeNode): void {
    this.write('setParent', node, parent);
  }

  setActive(node: MaybeNode, active: boolean): void {
    this.write('setActive', node, active);
  }

  /** If a kind has no room for the scene by then, the room stops: a match cannot go on without it. */
  loadScene(scene: Guid): void {
    this.write('loadScene', templateId('scene', scene));
  }

  unloadScene(scene: Guid): void {
    this.write('unloadScene', templateId('scene', scene));
  }

  moveToScene(node: MaybeNode, scene: Guid | null): void {
    this.write('moveToScene', node, scene === null ? null : templateId('scene', scene));
  }
}
