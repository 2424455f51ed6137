/** What a game declares about its state. Declarations are plain values, told apart by their names. */
import { misuse, ShoalError } from '../../protocol/errors.ts';
import { type Field, type Fields, mapValues, type StructField } from '../../protocol/field.ts';
import { type Guid, NIL_GUID } from '../../protocol/guid.ts';
import { limits } from '../../protocol/limits.ts';
import { isRecord } from '../../protocol/value-check.ts';
import { checkDeclared, checkInteger, checkName, checkOptions } from './definition-check.ts';
import { checkField, maskField, structOf, t } from './field-builders.ts';

export interface Component<N extends string = string, F extends Field = Field> {
  readonly declares: 'component';
  readonly name: N;
  readonly field: F;
  readonly optional?: true;
}

export interface Components {
  readonly [key: string]: Component;
}

export type FieldsOf<C extends Components> = { readonly [K in keyof C]: C[K]['field'] };

export interface Kind<N extends string = string, C extends Components = Components> {
  readonly declares: 'kind' | 'players';
  readonly name: N;
  readonly components: C;
  readonly max: number;
}

export interface Resource<N extends string = string, F extends StructField = StructField> {
  readonly declares: 'resource';
  readonly name: N;
  readonly field: F;
}

export interface GameEvent<N extends string = string, F extends StructField = StructField> {
  readonly declares: 'event';
  readonly name: N;
  readonly field: F;
}

/** A named field type that kinds can have. */
export function component<const N extends string, F extends Field>(name: N, field: F): Component<N, F> {
  checkName('component() name', name);
  checkField(`component "${name}"`, field);
  return { declares: 'component', name, field };
}

/** Marks a kind's component as one that its nodes may lack. */
export function optional<C extends Component>(of: C): C & { readonly optional: true } {
  checkDeclared('optional()', of, 'component');
  return { ...of, optional: true };
}

function checkComponents(thing: string, components: Components): void {
  if (!isRecord(components)) throw misuse(`${thing} components`, 'an object of components', components);
  const keys = new Map<string, string>();
  for (const [key, each] of Object.entries(components)) {
    checkName(`${thing} component key`, key);
    checkDeclared(`${thing} component "${key}"`, each, 'component');
    const earlier = keys.get(each.name);
    if (earlier)
      throw new ShoalError(`${thing} has the component "${each.name}" twice: as ${earlier} and ${key}`);
    keys.set(each.name, key);
  }
}

/** A table of nodes with the same components. Memory is reserved for `max`, but only used rows cost any. */
export function kind<const N extends string, C extends Components>(
  name: N,
  components: C,
  options: { readonly max: number },
): Kind<N, C> {
  checkName('kind() name', name);
  checkComponents(`kind "${name}"`, components);
  checkOptions(`kind "${name}" options`, options, ['max']);
  checkInteger(`kind "${name}" max`, options.max, 1, limits.nodesPerKind);
  return { declares: 'kind', name, components: { ...components }, max: options.max };
}

/** A single row, such as the score or the settings. */
export function resource<const N extends string, F extends Fields>(
  name: N,
  fields: F,
): Resource<N, StructField<F>> {
  checkName('resource() name', name);
  return { declares: 'resource', name, field: structOf(`resource "${name}"`, fields) };
}

/** Something that happened. Systems read it in the next tick, and with `send` every client gets it whole. */
export function event<const N extends string, F extends Fields, const S extends boolean = false>(
  name: N,
  fields: F,
  options: { readonly send?: S } = {},
): GameEvent<N, StructField<F> & { readonly send: NoInfer<S> }> {
  checkName('event() name', name);
  const field = structOf(`event "${name}"`, fields, options) as StructField<F> & { send: S };
  return { declares: 'event', name, field };
}

/** The player that a node belongs to. When a player leaves, the nodes that it still owns are despawned. */
export const owner = component('owner', t.node({ send: true }));

const WHOLE_ROOM = 1e30;

/** What a player's client is sent: the cells within `radius` of `follow`, or of `center` while that is no node. */
export const view = component(
  'view',
  t.struct({
    follow: t.node(),
    center: t.vec3(),
    radius: t.f32({ min: 0, default: WHOLE_ROOM }),
    sees: maskField<Guid>(NIL_GUID),
  }),
);

type Input<I extends Fields> = Component<'input', StructField<I>>;

export interface Players<I extends Fields = Fields, C extends Components = Components>
  extends Kind<'player', C & { readonly input: Input<I>; readonly view: typeof view }> {
  readonly declares: 'players';
  /** The component that holds each player's latest input. */
  readonly input: Input<I>;
}

const DEFAULT_SEATS = 64;

/** The room's players: a table like a kind's, whose rows come and go as clients join and leave. */
export function players<I extends Fields = Record<never, never>, C extends Components = Record<never, never>>(
  options: { readonly max?: number; readonly input?: I; readonly components?: C } = {},
): Players<NoInfer<I>, NoInfer<C>> {
  checkOptions('players()', options, ['max', 'input', 'components']);
  const { max = DEFAULT_SEATS, components = {} as C } = options;
  checkInteger('players() max', max, 1, limits.players);
  checkComponents('players()', components);
  const taken = ['input', 'view'].find((key) => key in components);
  if (taken) throw new ShoalError(`players() components: every player already has "${taken}"`);
  const input = component('input', structOf('players() input', options.input ?? ({} as I)));
  const all = { ...components, input, view };
  checkComponents('players()', all);
  return { declares: 'players', name: 'player', components: all, max, input };
}

/** Anything that is stored as a table. */
export type TableDeclaration = Kind | Resource;

/** A resource is a table of one row, whose only component has the resource's name. */
export function componentsOf(table: TableDeclaration): Components {
  if (table.declares !== 'resource') return table.components;
  return { [table.name]: { declares: 'component', name: table.name, field: table.field } };
}

/** One of a table's rows, as a struct with a field a component. */
export function rowField(table: TableDeclaration): StructField {
  return { type: 'struct', fields: mapValues(componentsOf(table), (each) => each.field) };
}

/** The shape of a game's state. */
export interface StateSchema {
  readonly kinds: readonly Kind[];
  readonly players: Players;
  readonly resources: readonly Resource[];
  readonly events: readonly GameEvent[];
  readonly heapBytes: number;
}

/** In the order of their numbers in handles. */
export function tablesOf({ kinds, players, resources }: StateSchema): TableDeclaration[] {
  return [...kinds, players, ...resources];
}
