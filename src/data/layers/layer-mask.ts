import { misuse, ShoalError } from '../../../protocol/errors.ts';
import type { Mask } from '../../../protocol/field.ts';
import type { Guid } from '../../../protocol/guid.ts';
import { isMask } from '../../../protocol/value-check.ts';
import { type ValueKey, valueIdIn } from './keys.ts';
import { type Group, type Layout, labelOf } from './layout.ts';

export const MASK_WORDS = 8;

/** A mask bound to one layout: a bit for each of its group's 256 indices. It is immutable. */
export class LayerMask<G extends Guid = Guid> implements Mask<G> {
  readonly group: G;
  /** The group in the layout. Without it the mask matches nothing. */
  readonly resolved: Group | undefined;
  /** The bits, lowest first: 4 × 64, held as 8 × 32. */
  readonly words: Uint32Array;
  /** The values that it names and the layout lacks; undefined for "everything". */
  readonly unresolved: readonly Guid[] | undefined;

  constructor(
    group: G,
    resolved: Group | undefined,
    words: Uint32Array,
    unresolved: readonly Guid[] | undefined,
  ) {
    this.group = group;
    this.resolved = resolved;
    this.words = words;
    this.unresolved = unresolved;
  }

  static of<G extends Guid>(mask: Mask<G>, layout: Layout): LayerMask<G> {
    if (!isMask(mask)) throw misuse('a mask', "a group's mask(…) or everything", mask);
    const groupId = mask.group.toLowerCase() as G;
    const group = layout.group(groupId);
    const words = new Uint32Array(MASK_WORDS);
    if (mask.values === 'everything')
      return new LayerMask(groupId, group, words.fill(group ? ~0 : 0), undefined);
    const unresolved = new Set<Guid>();
    for (const id of mask.values.map((value) => value.toLowerCase())) {
      const index = group && layout.indexIn(group, id);
      if (index === undefined) unresolved.add(id);
      else words[index >> 5] |= 1 << index;
    }
    return new LayerMask(groupId, group, words, [...unresolved]);
  }

  hasIndex(index: number): boolean {
    return (this.words[index >> 5] & (1 << index)) !== 0;
  }

  has(value: ValueKey<G> | Guid): boolean {
    const index = this.resolved?.indices.get(valueIdIn('mask.has()', this.group, value));
    return index !== undefined && this.hasIndex(index);
  }

  union(other: LayerMask<G>): LayerMask<G> {
    const [mine, theirs] = [this.unresolved, other.unresolved];
    return this.combine(other, (a, b) => a | b, mine && theirs && [...new Set([...mine, ...theirs])]);
  }

  intersection(other: LayerMask<G>): LayerMask<G> {
    const [mine, theirs] = [this.unresolved, other.unresolved];
    return this.combine(other, (a, b) => a & b, mine?.filter((id) => theirs?.includes(id) ?? true) ?? theirs);
  }

  /** What is left is a list of today's values, even if this was "everything". */
  without(other: LayerMask<G>): LayerMask<G> {
    const left = this.unresolved?.filter((id) => other.unresolved?.includes(id) === false);
    return this.combine(other, (a, b) => a & ~b, left ?? []);
  }

  /** For renderers that take 32 bits. A group of more than 32 values is refused, whichever bits are set. */
  toUint32(): number {
    const group = this.resolved;
    if (!group) return 0;
    if (group.values.length > 32) {
      throw new ShoalError(
        `a mask of the group ${labelOf(group)} does not fit in 32 bits: the group has ${group.values.length} values`,
      );
    }
    return this.words[0];
  }

  get values(): readonly Guid[] | 'everything' {
    if (!this.unresolved) return 'everything';
    const members = this.resolved?.values.filter((_, index) => this.hasIndex(index)) ?? [];
    return [...members.map(({ id }) => id), ...this.unresolved].sort();
  }

  /** By GUIDs alone, which is the form to save. */
  toMask(): Mask<G> {
    return { group: this.group, values: this.values };
  }

  toJSON(): never {
    throw new ShoalError(
      'a LayerMask holds indices, which change with the layout; save mask.toMask() instead',
    );
  }

  private combine(
    other: LayerMask<G>,
    operation: (mine: number, theirs: number) => number,
    unresolved: readonly Guid[] | undefined,
  ): LayerMask<G> {
    if (other.group !== this.group) throw misuse('a mask to combine', `the group ${this.group}`, other.group);
    const words = this.words.map((word, index) => operation(word, other.words[index]));
    // Only "everything" has bits past the group's last value.
    for (let index = this.resolved?.values.length ?? 0; unresolved && index < 32 * MASK_WORDS; index++) {
      words[index >> 5] &= ~(1 << index);
    }
    return new LayerMask(this.group, this.resolved, words, unresolved);
  }
}
