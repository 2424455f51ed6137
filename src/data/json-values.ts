import { type Field, mapValues } from '../../protocol/field.ts';
import { isRecord } from '../../protocol/value-check.ts';

/**
 * In JSON a struct may be a list of all its fields, such as [1, 2, 3] for a vec3, and a mask just its values.
 * Nothing is checked here.
 */
export function fromJson(field: Field, value: unknown): unknown {
  if (field.type === 'list' && Array.isArray(value))
    return value.map((element) => fromJson(field.of, element));
  if (field.type === 'map' && isRecord(value)) return mapValues(value, (entry) => fromJson(field.of, entry));
  if (field.type === 'mask' && !isRecord(value)) return { group: field.group, values: value };
  if (field.type !== 'struct') return value;
  const names = Object.keys(field.fields);
  if (Array.isArray(value) && value.length === names.length) {
    return Object.fromEntries(names.map((name, index) => [name, fromJson(field.fields[name], value[index])]));
  }
  if (!isRecord(value)) return value;
  return mapValues(value, (part, name) => (names.includes(name) ? fromJson(field.fields[name], part) : part));
}
