import { mapValues, type StructField, sentPart } from '../../../protocol/field.ts';
import type { ClientSchema, SentTable } from '../../../protocol/manifest.ts';
import { componentsOf, rowField, type StateSchema, tablesOf } from '../../data/declarations.ts';

function byName(first: { name: string }, second: { name: string }): number {
  return first.name < second.name ? -1 : 1;
}

/** What clients exchange. It is in the order of names, so the order of a game's lists does not lock anyone out. */
export function clientSchemaOf(schema: StateSchema, tickRate: number): ClientSchema {
  const tables = tablesOf(schema).flatMap((table): SentTable[] => {
    const row = sentPart(rowField(table)) as StructField | undefined;
    if (!row) return [];
    const isOptional = mapValues(componentsOf(table), ({ optional }) => optional);
    const optional = Object.keys(row.fields).filter((key) => isOptional[key]);
    return [{ role: table.declares, name: table.name, row, optional }];
  });
  const events = schema.events.filter(({ field }) => field.send).map(({ name, field }) => ({ name, field }));
  return {
    tickRate,
    input: schema.players.input.field,
    tables: tables.sort(byName),
    events: events.sort(byName),
  };
}
