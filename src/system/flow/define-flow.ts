import { misuse, ShoalError } from '../../../protocol/errors.ts';
import type { EnumField, NumberField, StructField } from '../../../protocol/field.ts';
import type { Value } from '../../../protocol/field-types.ts';
import type { Guid } from '../../../protocol/guid.ts';
import { limits } from '../../../protocol/limits.ts';
import { isRecord } from '../../../protocol/value-check.ts';
import { type GameEvent, type Resource, resource } from '../../data/declarations.ts';
import {
  checkDeclared,
  checkDeclaredList,
  checkFunction,
  checkInteger,
  checkName,
  checkOptions,
} from '../../data/definition-check.ts';
import { t } from '../../data/field-builders.ts';
import { templateId } from '../../data/scenes/catalog.ts';
import type { World } from '../../data/world.ts';
import type { System } from '../../logic/systems/system.ts';

/** Taken when its event was emitted in this tick, if it has one, and its condition holds, if it has one. */
export interface Transition<Name extends string = string> {
  readonly to: Name;
  readonly on?: GameEvent;
  when?(world: World, event: Value<StructField>): boolean;
}

export interface FlowState<Name extends string = string> {
  /** Systems that run only while some state that names them is active. */
  readonly systems?: readonly System[];
  /** GUIDs of scenes that are loaded while it is active. */
  readonly scenes?: readonly Guid[];
  /** A timer, which starts as the state is entered. */
  readonly after?: { readonly ticks: number | ((world: World) => number); readonly to: Name };
  readonly transitions?: readonly Transition<Name>[];
  /** States inside it. Entering it enters the first. */
  readonly states?: FlowStates<Name>;
  enter?(world: World): void;
  exit?(world: World): void;
}

export interface FlowStates<Name extends string = string> {
  readonly [name: string]: FlowState<Name>;
}

type NamesIn<S> = {
  [K in keyof S & string]: K | (S[K] extends { states: infer Inner } ? NamesIn<Inner> : never);
}[keyof S & string];
type LeavesIn<S> = {
  [K in keyof S & string]: S[K] extends { states: infer Inner } ? LeavesIn<Inner> : K;
}[keyof S & string];
type TargetsIn<S> = {
  [K in keyof S]:
    | (S[K] extends { after: { to: infer To } } ? To : never)
    | (S[K] extends { transitions: readonly { to: infer To }[] } ? To : never)
    | (S[K] extends { states: infer Inner } ? TargetsIn<Inner> : never);
}[keyof S];

type Sent = { readonly send: true };

/** What a flow keeps in the room. Clients are sent the innermost state, and when its nearest timer runs out. */
export type FlowResource<Leaf extends string = string> = Resource<
  'flow',
  StructField<{ readonly state: EnumField<Leaf> & Sent; readonly endsAt: NumberField<'f64'> & Sent }>
>;

/** A state with its place in the tree. */
export interface FlowNode extends FlowState {
  readonly name: string;
  /** From the outermost state down to itself. */
  readonly line: readonly FlowNode[];
  readonly scenes: readonly Guid[];
}

export interface Flow<Leaf extends string = string> {
  readonly declares: 'flow';
  /** For a system's reads, or `world.resource`. */
  readonly resource: FlowResource<Leaf>;
  /** By name, each before those inside it. */
  readonly nodes: ReadonlyMap<string, FlowNode>;
}

const OPTIONS = ['systems', 'scenes', 'after', 'transitions', 'states', 'enter', 'exit'];

/** A game's nested states. A room starts in the first. Names are unique across all levels. */
export function flow<const S extends FlowStates>(
  states: S,
): [TargetsIn<S>] extends [NamesIn<S>]
  ? Flow<LeavesIn<S>>
  : { unknownState: Exclude<TargetsIn<S>, NamesIn<S>> } {
  const nodes = new Map<string, FlowNode>();
  addStates('flow()', states, [], nodes);
  for (const { name, after, transitions = [] } of nodes.values()) {
    for (const { to } of [...transitions, ...(after ? [after] : [])]) {
      if (!nodes.has(to))
        throw misuse(`the state "${name}" to`, `one of {${[...nodes.keys()].join(', ')}}`, to);
    }
  }
  const all = [...nodes.values()];
  const timed = all.filter(({ after }) => after);
  const fields = {
    state: t.enum(
      all.filter((node) => !node.states).map(({ name }) => name),
      { send: true },
    ),
    endsAt: t.f64({ send: true }),
    outline: t.u32(),
    entered: t.list(t.string({ max: limits.elements }), { max: limits.elements }),
    scenes: t.list(t.string({ max: 36 }), { max: limits.elements }),
    eventsSeen: t.u32(),
    ...(timed.length > 0 && {
      timers: t.struct(Object.fromEntries(timed.map(({ name }) => [name, t.f64()]))),
    }),
  };
  return { declares: 'flow', resource: resource('flow', fields), nodes } as never;
}

function addStates(
  thing: string,
  states: FlowStates,
  outer: readonly FlowNode[],
  nodes: Map<string, FlowNode>,
): void {
  if (!isRecord(states) || Object.keys(states).length === 0)
    throw misuse(thing, 'an object of at least one state', states);
  for (const [name, state] of Object.entries(states)) {
    checkName(`${thing} state`, name);
    if (nodes.has(name)) throw new ShoalError(`flow(): two states are named "${name}"`);
    checkState(`the state "${name}"`, state);
    const line = [...outer];
    const node: FlowNode = {
      ...state,
      name,
      line,
      scenes: (state.scenes ?? []).map((id) => templateId('scene', id)),
    };
    line.push(node);
    nodes.set(name, node);
    if (state.states !== undefined) addStates(`the state "${name}" states`, state.states, line, nodes);
  }
}

export function checkTicks(thing: string, ticks: unknown): void {
  checkInteger(`${thing} after.ticks`, ticks, 1, Number.MAX_SAFE_INTEGER);
}

function checkState(thing: string, state: FlowState): void {
  checkOptions(thing, state, OPTIONS);
  const { systems = [], scenes = [], transitions = [], after, enter, exit } = state;
  checkDeclaredList(`${thing} systems`, systems, 'system');
  for (const [key, list] of Object.entries({ scenes, transitions })) {
    if (!Array.isArray(list)) throw misuse(`${thing} ${key}`, 'a list', list);
  }
  for (const [key, action] of Object.entries({ enter, exit })) {
    if (action !== undefined) checkFunction(`${thing} ${key}`, action);
  }
  if (after !== undefined) checkOptions(`${thing} after`, after, ['ticks', 'to']);
  if (after && typeof after.ticks !== 'function') checkTicks(thing, after.ticks);
  for (const transition of transitions) {
    checkOptions(`${thing} transition`, transition, ['to', 'on', 'when']);
    if ('on' in transition) checkDeclared(`${thing} transition on`, transition.on, 'event');
    if ('when' in transition || !transition.on) checkFunction(`${thing} transition when`, transition.when);
  }
}
