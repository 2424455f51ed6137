import { columnTypes, type Field, type MaskField, mapValues, scalarOf } from '../../../protocol/field.ts';
import { SingleStore, StructStore } from './fixed-stores.ts';
import type { Heap } from './heap.ts';
import { ListStore, MapStore, StringStore } from './heap-stores.ts';
import { Sequences } from './sequences.ts';
import { Cells, type PlaceLeaf, type Store } from './store.ts';

export interface StoreContext {
  readonly heap: Heap;
  /** Masks are stored by the room's layout, which storage knows nothing of. */
  maskStore(field: MaskField, cells: Cells): Store;
}

export function createStore(
  field: Field,
  place: PlaceLeaf,
  context: StoreContext,
  path: readonly string[] = [],
): Store {
  if (field.type === 'struct') {
    return new StructStore(
      field,
      mapValues(field.fields, (child, name) => createStore(child, place, context, [...path, name])),
    );
  }
  const cells = place(field, path);
  switch (field.type) {
    case 'string':
      return new StringStore(field, cells, context.heap);
    case 'mask':
      return context.maskStore(field, cells);
    case 'list': {
      const { runs, element } = createElements(field.of, context);
      return new ListStore(field, cells, runs, element);
    }
    case 'map': {
      const entry: Field = { type: 'struct', fields: { key: field.key, value: field.of } };
      const { runs, element } = createElements(entry, context);
      return new MapStore(field, cells, runs, element as StructStore);
    }
    default:
      return new SingleStore(field, cells);
  }
}

/** Lays an element's leaves side by side, each aligned to its size. */
function createElements(field: Field, context: StoreContext): { runs: Sequences; element: Store } {
  let bytes = 0;
  let alignment = 1;
  const alignTo = (size: number): number => Math.ceil(bytes / size) * size;
  const place: PlaceLeaf = (leaf) => {
    const scalar = scalarOf(leaf);
    const size = columnTypes[scalar].BYTES_PER_ELEMENT;
    const offset = alignTo(size);
    bytes = offset + size;
    alignment = Math.max(alignment, size);
    return new Cells(context.heap.views[scalar], offset, 31 - Math.clz32(size));
  };
  const element = createStore(field, place, context);
  return { runs: new Sequences(context.heap, alignTo(alignment)), element };
}
