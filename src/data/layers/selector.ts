import { misuse } from '../../../protocol/errors.ts';
import type { Mask } from '../../../protocol/field.ts';
import { type Guid, isGuid } from '../../../protocol/guid.ts';
import { isMask } from '../../../protocol/value-check.ts';
import { declarationOf } from '../definition-check.ts';
import type { TagKey, ValueKey } from './keys.ts';

export interface Combination {
  readonly declares: 'combination';
  readonly operation: 'allOf' | 'anyOf' | 'noneOf';
  readonly parts: readonly Selector[];
}

/** Picks nodes: by a mask, by one layer value, by a tag or a tag's GUID, or by a combination of those. */
export type Selector = Mask | ValueKey | TagKey | Guid | Combination;

export function checkSelector(thing: string, selector: unknown): void {
  const isDeclared = ['combination', 'tag', 'layerValue'].includes(declarationOf(selector) as string);
  if (!isDeclared && !isGuid(selector) && !isMask(selector)) {
    throw misuse(
      thing,
      'a mask, a layer value, a tag, or the result of allOf(), anyOf() or noneOf()',
      selector,
    );
  }
}

function combiner(operation: Combination['operation']): (...parts: Selector[]) => Combination {
  return (...parts) => {
    for (const part of parts) checkSelector(`${operation}()`, part);
    return { declares: 'combination', operation, parts };
  };
}

export const allOf = combiner('allOf');
export const anyOf = combiner('anyOf');
export const noneOf = combiner('noneOf');
