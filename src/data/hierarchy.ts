import { ShoalError } from '../../protocol/errors.ts';
import { type Handle, slotOf, tableOf } from '../../protocol/handle.ts';
import type { NodeTable } from './node-table.ts';

// Bits of the `inactive` column.
const ITSELF = 1;
const ANCESTOR = 2;

type Link = 'parent' | 'firstChild' | 'nextSibling' | 'previousSibling';
type Attribute = Link | 'inactive' | 'scene';

/**
 * Parents, the active flag and scenes. A node is always in its parent's scene, and knows whether an ancestor is
 * inactive, so reads are one lookup. Nothing recurses, so depth has no limit. Handles must be of living nodes.
 */
export class Hierarchy {
  private readonly tables: readonly NodeTable[];

  constructor(tables: readonly NodeTable[]) {
    this.tables = tables;
  }

  parentOf(node: Handle): Handle | null {
    return (this.get(node, 'parent') as Handle) || null;
  }

  hasChildren(node: Handle): boolean {
    return this.get(node, 'firstChild') !== 0;
  }

  /** In no stated order. */
  childrenOf(node: Handle): Handle[] {
    const children: Handle[] = [];
    for (let child = this.get(node, 'firstChild'); child !== 0; child = this.get(child, 'nextSibling')) {
      children.push(child as Handle);
    }
    return children;
  }

  /** The node and all below it, each parent before its children. */
  subtreeOf(node: Handle): Handle[] {
    const nodes = [node];
    for (const member of nodes) {
      for (const child of this.childrenOf(member)) nodes.push(child);
    }
    return nodes;
  }

  isActive(node: Handle): boolean {
    const { inactive, rows } = this.tables[tableOf(node)];
    return !inactive.isAwake || inactive.array[rows[slotOf(node)]] === 0;
  }

  isActiveItself(node: Handle): boolean {
    return (this.get(node, 'inactive') & ITSELF) === 0;
  }

  sceneOf(node: Handle): number {
    const { scene, rows } = this.tables[tableOf(node)];
    return scene.isAwake ? scene.array[rows[slotOf(node)]] : 0;
  }

  setActive(node: Handle, active: boolean): void {
    const flags = this.get(node, 'inactive');
    this.spread(node, active ? flags & ~ITSELF : flags | ITSELF, this.sceneOf(node));
  }

  /** A node that becomes a root goes to `scene`, or else stays in its own. */
  setParent(node: Handle, parent: Handle | null, scene = this.sceneOf(node)): void {
    if (parent) this.refuseCycle(node, parent);
    this.unlink(node);
    const itself = this.get(node, 'inactive') & ITSELF;
    if (!parent) {
      this.spread(node, itself, scene);
      return;
    }
    const sibling = this.get(parent, 'firstChild');
    this.set(node, 'parent', parent);
    this.set(node, 'nextSibling', sibling);
    if (sibling !== 0) this.set(sibling, 'previousSibling', node);
    this.set(parent, 'firstChild', node);
    this.spread(node, this.isActive(parent) ? itself : itself | ANCESTOR, this.sceneOf(parent));
  }

  /** Takes a node out of its parent's children. */
  unlink(node: Handle): void {
    const parent = this.get(node, 'parent');
    if (parent === 0) return;
    const next = this.get(node, 'nextSibling');
    const previous = this.get(node, 'previousSibling');
    if (previous === 0) this.set(parent, 'firstChild', next);
    else this.set(previous, 'nextSibling', next);
    if (next !== 0) this.set(next, 'previousSibling', previous);
    for (const link of ['parent', 'nextSibling', 'previousSibling'] as const) this.set(node, link, 0);
  }

  private refuseCycle(node: Handle, parent: Handle): void {
    if (node !== parent && !this.hasChildren(node)) return;
    for (let ancestor: number = parent; ancestor !== 0; ancestor = this.get(ancestor, 'parent')) {
      if (ancestor === node)
        throw new ShoalError('setParent(): a node cannot be put under itself or its descendant');
    }
  }

  /** Sets a node's flags and scene, and passes them down as far as they make a difference. */
  private spread(root: Handle, rootFlags: number, scene: number): void {
    const pending: [Handle, number][] = [[root, rootFlags]];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const [node, flags] = next;
      const isFelt = (flags === 0) !== this.isActive(node) || scene !== this.sceneOf(node);
      this.set(node, 'inactive', flags);
      this.set(node, 'scene', scene);
      if (!isFelt) continue;
      for (const child of this.childrenOf(node)) {
        pending.push([child, (this.get(child, 'inactive') & ITSELF) | (flags === 0 ? 0 : ANCESTOR)]);
      }
    }
  }

  private get(node: number, attribute: Attribute): number {
    const table = this.tables[tableOf(node)];
    const column = table[attribute];
    return column.isAwake ? column.array[table.rows[slotOf(node)]] : 0;
  }

  private set(node: number, attribute: Attribute, value: number): void {
    const table = this.tables[tableOf(node)];
    table[attribute].set(table.rows[slotOf(node)], value);
  }
}
