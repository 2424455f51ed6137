/** Runs a bundle with deterministic globals. This guards against mistakes, not against hostile code. */
import { format } from 'node:util';
import { compileFunction } from 'node:vm';
import { ShoalError } from '../../../protocol/errors.ts';
import { random } from '../../data/random.ts';
import { inexactFunctions } from '../../logic/math/inexact.ts';
import * as gameApi from '../game-api.ts';

/** The bundler renames these, since built-in prototypes are shared with the host and must not be patched. */
export const LOCALE_METHODS = ['localeCompare', 'toLocaleString', 'toLocaleLowerCase', 'toLocaleUpperCase'];
export const LOCALE_SUFFIX = '_readsTheLocale';
export const LOCALE_ADVICE =
  'compare strings with < and format numbers with toFixed(), or do it in the client';

const CLOCK = 'use the tick and dt that a system is handed';
const TIMER = 'keep the tick when it is due in a field, and compare it with the current one';
const WAITING = `game code cannot wait; ${TIMER}`;
const OUTSIDE = 'a tick may depend on nothing outside its room';

const FORBIDDEN: Readonly<Record<string, string>> = {
  Date: CLOCK,
  Temporal: CLOCK,
  performance: CLOCK,
  setTimeout: TIMER,
  setInterval: TIMER,
  setImmediate: TIMER,
  queueMicrotask: TIMER,
  Intl: LOCALE_ADVICE,
  crypto: 'use random, or Math.random()',
  fetch: OUTSIDE,
  WebSocket: OUTSIDE,
  navigator: OUTSIDE,
  WeakRef: OUTSIDE,
  FinalizationRegistry: OUTSIDE,
  Function: 'code made from text would escape the deterministic Math',
};

/** Globals that behave the same everywhere. Only these are on a game's `globalThis`. */
const STANDARD =
  `Array ArrayBuffer BigInt BigInt64Array BigUint64Array Boolean DataView Error Float32Array Float64Array
  Infinity Int8Array Int16Array Int32Array JSON Map NaN Number Object Proxy RangeError Reflect RegExp Set String Symbol
  SyntaxError TextDecoder TextEncoder TypeError Uint8Array Uint8ClampedArray Uint16Array Uint32Array WeakMap WeakSet
  isFinite isNaN parseFloat parseInt structuredClone`.split(/\s+/);

const realGlobals = globalThis as unknown as Record<string, { prototype?: object } | undefined>;

/** Stands in for a global. Libraries may look at it, but calling it, or anything in it, throws. */
function forbidden(name: string, advice: string, allowed: Record<string | symbol, unknown> = {}): unknown {
  const refuse = (): never => {
    throw new ShoalError(`${name} is not deterministic; ${advice}`);
  };
  return new Proxy(Object.bind(null), {
    apply: refuse,
    construct: refuse,
    get(_target, key) {
      if (Object.hasOwn(allowed, key)) return allowed[key];
      if (key === 'prototype') return realGlobals[name]?.prototype;
      if (key === Symbol.toPrimitive) return refuse;
      if (key === Symbol.hasInstance)
        return (value: object) =>
          Object.prototype.isPrototypeOf.call(realGlobals[name]?.prototype ?? {}, value);
      return typeof key === 'string' ? forbidden(`${name}.${key}`, advice) : undefined;
    },
  });
}

// Spread into a literal, the members become constant fields that the optimiser sees through.
const deterministicMath = Object.freeze({
  ...Object.fromEntries(Object.getOwnPropertyNames(Math).map((name) => [name, Math[name as keyof Math]])),
  ...inexactFunctions,
  random: (): number => random.next(),
});

/** Returns the bundle's exports. `log` gets what the game writes to the console. */
export function evaluate(
  code: string,
  filename: string,
  log: (text: string) => void,
): Record<string, unknown> {
  const write = (...values: unknown[]): void => log(format(...values));
  const bound: Record<string, unknown> = {
    ...Object.fromEntries(Object.entries(FORBIDDEN).map(([name, advice]) => [name, forbidden(name, advice)])),
    Math: deterministicMath,
    // Libraries often keep a resolved promise from the start, and use it only in parts that a game never calls.
    Promise: forbidden('Promise', WAITING, { resolve: () => forbidden('promise', WAITING) }),
    console: new Proxy({}, { get: () => write }),
    process: Object.freeze({
      env: Object.freeze({}),
      hrtime: forbidden('process.hrtime', CLOCK),
      uptime: forbidden('process.uptime', CLOCK),
      nextTick: forbidden('process.nextTick', TIMER),
    }),
  };
  const global = {
    ...Object.fromEntries(STANDARD.map((name) => [name, realGlobals[name]])),
    ...bound,
    eval: bound.Function,
  };
  Object.assign(global, { globalThis: global });

  const module = { exports: {} };
  const parameters = { ...bound, globalThis: global, global, self: global, module, require: () => gameApi };
  // A module from import() is never freed, where a compiled function is.
  const run = compileFunction(`'use strict';\n${code}`, Object.keys(parameters), {
    filename,
    lineOffset: -1,
  });
  random.key(0, 0, 0, 0);
  run(...Object.values(parameters));
  return module.exports;
}
