/** Typed keys for groups, values and tags. A key is a GUID with a type; its name is only for display. */
import { misuse } from '../../../protocol/errors.ts';
import { type Mask, mapValues } from '../../../protocol/field.ts';
import { type Guid, isGuid } from '../../../protocol/guid.ts';
import { isRecord } from '../../../protocol/value-check.ts';
import { checkDeclared, checkOptions, declarationOf } from '../definition-check.ts';

export interface Display {
  readonly name?: string;
  readonly color?: string;
  readonly description?: string;
}

export interface Asset extends Display {
  readonly id: Guid;
}

export interface ValueKey<G extends Guid = Guid> extends Asset {
  readonly declares: 'layerValue';
  readonly group: G;
}

export interface GroupKey<G extends Guid = Guid, Names extends string = never> extends Asset {
  readonly declares: 'layerGroup';
  readonly id: G;
  /** In manifest order. */
  readonly values: { readonly [Name in Names]: ValueKey<G> };
  readonly default: Guid | undefined;
  readonly everything: Mask<G>;
  mask(...values: (ValueKey<G> | Guid)[]): Mask<G>;
}

export interface TagKey extends Asset {
  readonly declares: 'tag';
}

const DISPLAY = ['name', 'color', 'description'];

function guidOf<G extends Guid>(thing: string, text: G): G {
  if (!isGuid(text)) throw misuse(thing, 'a GUID such as "6f1c2a9e-3b7d-4c58-9e10-2d4f6a8b0c3e"', text);
  return text.toLowerCase() as G;
}

/** The GUID that a key or a GUID in either case stands for. */
export function idOf(thing: string, key: Asset | Guid, declares: 'layerGroup' | 'layerValue' | 'tag'): Guid {
  if (typeof key === 'string') return guidOf(thing, key);
  if (declarationOf(key) !== declares) throw misuse(thing, `the result of ${declares}(), or a GUID`, key);
  return key.id;
}

/** The GUID of a value that is about to be used with `group`. */
export function valueIdIn(thing: string, group: Guid, value: ValueKey | Guid): Guid {
  const id = idOf(thing, value, 'layerValue');
  if (typeof value !== 'string' && value.group !== group)
    throw misuse(thing, `a value of the group ${group}`, value);
  return id;
}

function valueKey<G extends Guid>(group: G, id: Guid, display: Display): ValueKey<G> {
  return {
    name: id,
    ...display,
    declares: 'layerValue',
    id: guidOf(`layer value "${display.name}"`, id),
    group,
  };
}

interface GroupOptions<Names extends string> extends Display {
  /** A GUID by name, or a GUID with display data. Without any, a group asset gives the manifest. */
  readonly values?: { readonly [Name in Names]: Guid | Asset };
  /** Otherwise the first value. */
  readonly default?: NoInfer<Names>;
}

export function layerGroup<const G extends Guid, Names extends string = never>(
  guid: G,
  options: GroupOptions<Names> = {},
): GroupKey<G, NoInfer<Names>> {
  const id = guidOf('layerGroup() id', guid);
  checkOptions(`layer group ${id}`, options, [...DISPLAY, 'values', 'default']);
  const { values: given = {}, default: defaultName, ...display } = options;
  const thing = `layer group "${display.name ?? id}"`;
  if (!isRecord(given)) throw misuse(`${thing} values`, 'an object of GUIDs by name', given);
  const values = mapValues(given as Record<string, Guid | Asset>, (value, name) => {
    // Objects list such keys first whatever their place in the source, which would reorder the manifest.
    if (/^\d+$/.test(name)) throw misuse(`${thing} values`, 'names that are not whole numbers', name);
    if (typeof value === 'string') return valueKey(id, value, { name });
    checkOptions(`${thing} value "${name}"`, value, ['id', ...DISPLAY]);
    return valueKey(id, value.id, { name, ...value });
  });
  if (defaultName !== undefined && !Object.hasOwn(values, defaultName)) {
    throw misuse(`${thing} default`, `one of {${Object.keys(values).join(', ')}}`, defaultName);
  }
  return {
    name: id,
    ...display,
    declares: 'layerGroup',
    id,
    values: values as GroupKey<G, Names>['values'],
    default: values[defaultName ?? Object.keys(values)[0]]?.id,
    everything: Object.freeze({ group: id, values: 'everything' }),
    mask: (...members) =>
      Object.freeze({
        group: id,
        values: Object.freeze(members.map((member) => valueIdIn(`${thing} mask()`, id, member))),
      }),
  };
}

/** A value that a module adds to a group declared elsewhere. */
export function layerValue<G extends Guid>(
  group: GroupKey<G>,
  guid: Guid,
  display: Display = {},
): ValueKey<G> {
  checkDeclared('layerValue() group', group, 'layerGroup');
  checkOptions(`layer value ${guid}`, display, DISPLAY);
  return valueKey(group.id, guid, display);
}

export function tag(guid: Guid, display: Display = {}): TagKey {
  const id = guidOf('tag() id', guid);
  checkOptions(`tag ${id}`, display, DISPLAY);
  return { name: id, ...display, declares: 'tag', id };
}
