import { misuse, ShoalError } from '../../protocol/errors.ts';
import type { StructField } from '../../protocol/field.ts';
import type { Patch, Typed, Value } from '../../protocol/field-types.ts';
import { shapeOf } from '../../protocol/fingerprint.ts';
import type { Handle } from '../../protocol/handle.ts';
import { limits } from '../../protocol/limits.ts';
import {
  type Component,
  type FieldsOf,
  type GameEvent,
  type Kind,
  type Players,
  players,
  type Resource,
  resource,
  type StateSchema,
  tablesOf,
} from '../data/declarations.ts';
import {
  checkDeclared,
  checkDeclaredList,
  checkFunction,
  checkInteger,
  checkOptions,
  checkPositive,
} from '../data/definition-check.ts';
import { t, type VectorField } from '../data/field-builders.ts';
import type { Random } from '../data/random.ts';
import type { World } from '../data/world.ts';
import type { Space } from '../logic/replication/encoder-plan.ts';
import type { Scratch } from '../logic/systems/scratch.ts';
import { ownerOf, type System } from '../logic/systems/system.ts';
import type { Flow } from './flow/define-flow.ts';
import type { LayoutBuilder } from './layout/layout-builder.ts';

export interface BotContext<Input> {
  readonly tick: number;
  /** Tells a room's bots apart. */
  readonly seat: number;
  readonly random: Random;
  /** What the bot is sending now. */
  readonly input: Input;
}

/** Hooks run between systems, alone, so they get the whole world. */
export interface Hooks {
  /** Once, at tick 0, with the options in their resource. */
  onStart?(world: World): void;
  onJoin?(world: World, player: Handle): void;
  /** The player still exists. Afterwards, the nodes that it still owns are despawned. */
  onLeave?(world: World, player: Handle): void;
  /** A queued spawn found its kind full. Without this hook, the spawn is dropped with a warning. */
  onFull?(world: World, kind: Kind, values: Readonly<Record<string, unknown>>): void;
}

export interface GameDefinition<
  K extends Kind,
  P extends Players,
  R extends Resource,
  E extends GameEvent,
  O extends Resource,
  F extends Flow,
> extends Hooks {
  /** Ticks a second; 30 unless given. */
  readonly tickRate?: number;
  readonly kinds?: readonly K[];
  readonly players?: P;
  readonly resources?: readonly R[];
  /** A resource whose first value comes from whoever opens the room. */
  readonly options?: O;
  readonly events?: readonly E[];
  /** The result is always that of running them in this order. */
  readonly systems?: readonly System[];
  /** Nested states, which say what runs and what is loaded when. */
  readonly flow?: F;
  /** Puts nodes into cells of this size, so that a client is sent only those near its view. */
  readonly space?: { readonly position: Component<string, VectorField<'x' | 'y'>>; readonly cell: number };
  /** Colliders that hooks query and no system reads. */
  readonly colliders?: readonly Scratch[];
  /** Bytes for strings, lists, maps and tags. */
  readonly heapBytes?: number;
  /** Registers the groups and tags that code declares. */
  layout?(builder: LayoutBuilder): void;
  /** Plays for `shoal run --bots` and `shoal load`. It returns a change to its input, or nothing. */
  bot?(context: BotContext<Value<P['input']['field']>>): Patch<P['input']['field']> | undefined;
}

type OptionalKeys<C> = { [Key in keyof C]: C[Key] extends { optional: true } ? Key : never }[keyof C];

/** Everything that `defineGame` infers, for clients and tests to read from `typeof game`. */
export interface InferredTypes<
  K extends Kind,
  P extends Players,
  R extends Resource,
  E extends GameEvent,
  O extends Resource,
> {
  readonly kinds: { readonly [Each in K as Each['name']]: FieldsOf<Each['components']> };
  readonly optional: { readonly [Each in K | P as Each['name']]: OptionalKeys<Each['components']> };
  readonly players: FieldsOf<P['components']>;
  readonly resources: { readonly [Each in R | O as Each['name']]: Each['field'] };
  readonly events: { readonly [Each in E as Each['name']]: Each['field'] };
  readonly input: P['input']['field'];
  readonly options: O['field'];
}

/** A checked definition, with its defaults filled in. */
export interface Game extends StateSchema, Hooks {
  readonly declares: 'defineGame';
  readonly tickRate: number;
  /** It is among the resources too. */
  readonly options: Resource;
  readonly systems: readonly System[];
  readonly colliders: readonly Scratch[];
  readonly flow?: Flow;
  readonly space?: Space;
  layout?(builder: LayoutBuilder): void;
  bot?(context: BotContext<unknown>): unknown;
}

type Nothing = Record<never, never>;

const FUNCTIONS = ['layout', 'bot', 'onStart', 'onJoin', 'onLeave', 'onFull'] as const;
const OPTIONS = [
  'tickRate',
  'kinds',
  'players',
  'resources',
  'options',
  'events',
  'systems',
  'space',
  'colliders',
  'flow',
  'heapBytes',
];
const DEFAULT_TICK_RATE = 30;
const LEAST_HEAP_BYTES = 1024;

/** The default export of a game's `game.ts`. */
export function defineGame<
  K extends Kind = never,
  P extends Players = Players<Nothing, Nothing>,
  R extends Resource = never,
  E extends GameEvent = never,
  O extends Resource = Resource<'options', StructField<Nothing>>,
  F extends Flow = never,
>(definition: GameDefinition<K, P, R, E, O, F>): Game & Typed<InferredTypes<K, P, R | F['resource'], E, O>> {
  checkOptions('defineGame()', definition, [...OPTIONS, ...FUNCTIONS]);
  const {
    kinds = [],
    resources = [],
    events = [],
    systems = [],
    colliders = [],
    options = resource('options', {}),
  } = definition;
  const {
    tickRate = DEFAULT_TICK_RATE,
    heapBytes = limits.defaultHeapBytes,
    players: seats = players(),
  } = definition;
  checkInteger('defineGame() tickRate', tickRate, 1, limits.tickRate);
  checkInteger('defineGame() heapBytes', heapBytes, LEAST_HEAP_BYTES, limits.blockBytes);
  checkDeclaredList('defineGame() kinds', kinds, 'kind');
  checkDeclaredList('defineGame() resources', resources, 'resource');
  checkDeclaredList('defineGame() events', events, 'event');
  checkDeclaredList('defineGame() systems', systems, 'system');
  checkDeclaredList('defineGame() colliders', colliders, 'scratch');
  checkDeclared('defineGame() players', seats, 'players');
  checkDeclared('defineGame() options', options, 'resource');
  for (const name of FUNCTIONS) {
    if (definition[name] !== undefined) checkFunction(`defineGame() ${name}`, definition[name]);
  }

  if (definition.flow !== undefined) checkDeclared('defineGame() flow', definition.flow, 'flow');
  const provided = [
    ...systems.flatMap(({ provides = [] }) => provides),
    ...(definition.flow ? [definition.flow.resource] : []),
  ];
  const game = {
    ...definition,
    ...{ declares: 'defineGame', tickRate, heapBytes, kinds, players: seats, systems, colliders, options },
    events: [
      ...events,
      ...provided.filter((each) => each.declares === 'event' && !events.includes(each as E)),
    ],
    resources: [
      ...resources.filter((each) => each !== options),
      ...provided.filter((each) => each.declares === 'resource'),
      options,
    ],
  } as Game;
  checkNames(game);
  checkFlow(game);
  if (game.space !== undefined) checkSpace(game, game.space);
  return game;
}

/** Declarations are found by name, so a name may stand for one thing only, and all that is used must be listed. */
function checkNames(game: Game): void {
  const tables = tablesOf(game);
  if (tables.length > limits.tables) {
    throw misuse('defineGame()', `at most ${limits.tables - 2} kinds and resources`, tables.length - 2);
  }
  const scratch = new Set([
    ...game.colliders,
    ...game.systems.flatMap(({ uses }) => uses).filter((used) => used.declares === 'scratch'),
  ]);
  for (const list of [tables, game.events, game.systems, [...scratch]]) {
    const names = list.map(({ name }) => name);
    const repeated = list.find(({ name }, index) => names.indexOf(name) < index);
    if (repeated)
      throw new ShoalError(
        `defineGame(): the name "${repeated.name}" is taken twice, by a ${repeated.declares}`,
      );
  }

  const fields = new Map<string, unknown>();
  const isListed = (used: System['uses'][number]): boolean =>
    used.declares === 'component'
      ? fields.get(used.name) === used.field
      : [...tables, ...game.events, ...scratch].includes(used);
  for (const { name, field } of [...game.kinds, game.players].flatMap((kind) =>
    Object.values(kind.components),
  )) {
    if ((fields.get(name) ?? field) !== field)
      throw new ShoalError(`defineGame(): two different components are named "${name}"`);
    fields.set(name, field);
  }
  for (const user of [...game.systems, ...scratch]) {
    const missing = user.uses.find((used) => !isListed(used));
    if (!missing) continue;
    const where = { component: 'no listed kind has', players: "is not defineGame()'s players" }[
      missing.declares as string
    ];
    throw new ShoalError(
      `${user.declares === 'system' ? ownerOf(user) : `"${user.name}"`} uses the ${missing.declares} "${missing.name}", which ${where ?? `is not in defineGame()'s ${missing.declares}s`}`,
    );
  }
}

function checkFlow({ flow, systems, events }: Game): void {
  for (const { name, systems: named = [], transitions = [] } of flow?.nodes.values() ?? []) {
    const used = [...named, ...transitions.flatMap(({ on }) => on ?? [])];
    const missing = used.find((each) => ![...systems, ...events].includes(each));
    if (!missing) continue;
    throw new ShoalError(
      `the state "${name}" uses the ${missing.declares} "${missing.name}", which is not in defineGame()'s ${missing.declares}s`,
    );
  }
}

function checkSpace(game: Game, space: Space): void {
  checkOptions('defineGame() space', space, ['position', 'cell']);
  const { position, cell } = space;
  checkDeclared('defineGame() space.position', position, 'component');
  checkPositive('defineGame() space.cell', cell);
  if (![t.vec2(), t.vec3()].some((vector) => shapeOf(vector) === shapeOf(position.field))) {
    throw misuse('defineGame() space.position', 'a t.vec2() or t.vec3()', shapeOf(position.field));
  }
  const uses = [...game.kinds, game.players]
    .flatMap((kind) => Object.values(kind.components))
    .filter(({ name }) => name === position.name);
  if (uses.length === 0 || uses.some(({ optional }) => optional)) {
    throw misuse(
      'defineGame() space.position',
      'a component that some kind has, and none as optional',
      position,
    );
  }
}
