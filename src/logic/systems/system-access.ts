import { mapValues } from '../../../protocol/field.ts';
import type { Component, Kind } from '../../data/declarations.ts';
import type { NodeTable } from '../../data/node-table.ts';
import type { State } from '../../data/state.ts';
import { HEAP, STRUCTURE } from '../../data/storage/memory.ts';
import type { Part, Table } from '../../data/table.ts';
import type { Readable, Rows, SystemSpecification } from './system-types.ts';

/** Columns that a system writes directly, and so may leave in a state that no field allows. */
export interface Written {
  readonly table: Table;
  readonly part: Part;
  /** False if it writes only the rows that it runs over. */
  readonly isWhole: boolean;
}

/** Resolves a system's declarations against a room: what it is handed for one kind, and what that depends on. */
export class SystemAccess {
  readonly reads = new Set([STRUCTURE]);
  readonly writes = new Set<string>();
  readonly written: Written[] = [];
  /** The presence columns of the optional components that it declares. */
  readonly required: Uint8Array[] = [];
  readonly handed: Record<string, unknown>;
  private readonly state: State;
  private readonly own: NodeTable | undefined;
  private readonly events: [key: string, index: number][] = [];

  constructor(specification: SystemSpecification, state: State, own: NodeTable | undefined) {
    this.state = state;
    this.own = own;
    this.handed = {
      ...mapValues(specification.reads, (item, key) => this.hand(key, item, false)),
      ...mapValues(specification.writes, (item, key) => this.hand(key, item, true)),
    };
    for (const component of specification.lookups) this.useEverywhere(component, false);
    for (const item of specification.changes) {
      if (item.declares === 'component') this.useEverywhere(item, true);
      else this.writes.add(STRUCTURE);
    }
  }

  /** Decodes the events that it reads. */
  refresh(): void {
    for (const [key, index] of this.events) this.handed[key] = this.state.events.read(index);
  }

  private hand(key: string, item: Readable<Kind>, isWritten: boolean): unknown {
    switch (item.declares) {
      case 'component':
        return this.columnsOf(this.own as NodeTable, item, isWritten, false);
      case 'all': {
        const table = this.state.table(item.kind);
        const columns = mapValues(item.components, (component) =>
          this.columnsOf(table, component, isWritten, true),
        );
        return Object.assign(new TableRows(table), columns);
      }
      case 'resource': {
        const [part] = this.state.table(item).parts.values();
        this.use(part, isWritten);
        return part.store.live?.({ name: part.dependency, at: () => 0 });
      }
      case 'event':
        this.events.push([key, this.state.events.indexOf(item)]);
        return [];
    }
  }

  private columnsOf(table: Table, component: Component, isWritten: boolean, isWhole: boolean): unknown {
    const part = table.parts.get(component.name) as Part;
    this.use(part, isWritten);
    if (isWritten) this.written.push({ table, part, isWhole });
    if (part.presence && !isWhole) this.required.push(part.presence);
    return part.store.columns(part.dependency);
  }

  private useEverywhere({ name }: Component, isWritten: boolean): void {
    for (const table of this.state.nodeTables) {
      const part = table.parts.get(name);
      if (part) this.use(part, isWritten);
    }
  }

  private use(part: Part, isWritten: boolean): void {
    const dependencies = isWritten ? this.writes : this.reads;
    dependencies.add(part.dependency);
    if (part.usesHeap) dependencies.add(HEAP);
  }
}

class TableRows implements Rows {
  readonly #table: NodeTable;

  constructor(table: NodeTable) {
    this.#table = table;
  }

  get count(): number {
    return this.#table.count;
  }

  readonly node: Rows['node'] = (row) => this.#table.checkedHandleAt(row);
  readonly rowOf: Rows['rowOf'] = (node) => this.#table.rowOf(node ?? 0);
  readonly isActive: Rows['isActive'] = (row) => this.#table.inactive.array[row] === 0;
}
