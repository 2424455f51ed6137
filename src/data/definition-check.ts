/** Checks on what a game declares. Games are bundled without a type check, so nothing is taken on trust. */
import { misuse, ShoalError } from '../../protocol/errors.ts';
import { isRecord } from '../../protocol/value-check.ts';

const NAME = /^[\p{L}_$][\p{L}\p{N}_$-]*$/u;

export function checkName(thing: string, name: unknown): void {
  // Names become keys of plain objects, where "constructor" or "__proto__" would be found on every one.
  if (typeof name !== 'string' || !NAME.test(name) || name in Object.prototype) {
    throw misuse(thing, 'a name of letters, digits, _ and -, starting with a letter', name);
  }
}

/** Throws unless `options` is an object whose keys are all known, so that a misspelling is never ignored. */
export function checkOptions(thing: string, options: unknown, known: readonly string[]): void {
  if (!isRecord(options)) throw misuse(thing, `an object with {${known.join(', ')}}`, options);
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw new ShoalError(`${thing}: no such option as "${unknown}"; expected one of {${known.join(', ')}}`);
  }
}

export function checkInteger(thing: string, value: unknown, min: number, max: number): void {
  if (!Number.isInteger(value) || (value as number) < min || (value as number) > max) {
    throw misuse(thing, `an integer from ${min} to ${max}`, value);
  }
}

export function checkPositive(thing: string, value: unknown): void {
  if (!Number.isFinite(value) || (value as number) <= 0) throw misuse(thing, 'a number above 0', value);
}

export function checkFunction(thing: string, value: unknown): void {
  if (typeof value !== 'function') throw misuse(thing, 'a function', value);
}

/** What made `value`, such as "kind" for the result of `kind()`. */
export function declarationOf(value: unknown): unknown {
  return isRecord(value) ? value.declares : undefined;
}

export function checkDeclared(thing: string, value: unknown, ...accepted: string[]): void {
  if (!accepted.includes(declarationOf(value) as string)) {
    throw misuse(thing, `the result of ${accepted.map((name) => `${name}()`).join(' or ')}`, value);
  }
}

export function checkDeclaredList(thing: string, list: unknown, ...accepted: string[]): void {
  if (!Array.isArray(list)) throw misuse(thing, 'a list', list);
  for (const [index, value] of list.entries()) checkDeclared(`${thing}[${index}]`, value, ...accepted);
}
