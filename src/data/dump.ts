import type { Handle } from '../../protocol/handle.ts';
import type { NodeTable } from './node-table.ts';
import type { State } from './state.ts';

export interface DumpedNode {
  readonly kind: string;
  readonly handle: Handle;
  readonly components: Record<string, unknown>;
}

export interface Dump {
  readonly tick: number;
  readonly resources: Record<string, unknown>;
  readonly players: readonly DumpedNode[];
  readonly nodes: readonly DumpedNode[];
}

/** The state as plain values, with players and nodes in creation order. */
export function dumpState(state: State): Dump {
  const dumpNodes = (tables: readonly NodeTable[]): DumpedNode[] => {
    const handles = tables.flatMap((table) =>
      Array.from({ length: table.count }, (_, row) => table.handleAt(row)),
    );
    return state.inCreationOrder(handles).map((handle) => {
      const table = state.tableOf(handle);
      return { kind: table.name, handle, components: table.read(table.rowOf(handle)) };
    });
  };
  return {
    tick: state.tick,
    resources: Object.assign({}, ...state.resources.map((table) => table.read(0))),
    players: dumpNodes([state.players]),
    nodes: dumpNodes(state.kinds),
  };
}
