/** Lists and maps that are read and changed in place, in the room's memory. Their elements come out as copies. */
import { misuse } from '../../../protocol/errors.ts';
import { checkValue } from '../../../protocol/value-check.ts';
import type { ListStore, MapStore } from './heap-stores.ts';
import type { Place } from './store.ts';

export class LiveList<Element, ElementPatch> {
  readonly #store: ListStore;
  readonly #place: Place;

  constructor(store: ListStore, place: Place) {
    this.#store = store;
    this.#place = place;
  }

  get length(): number {
    return this.#store.length(this.#place.at());
  }

  /** Negative indices count from the end. */
  at(index: number): Element | undefined {
    const position = index < 0 ? index + this.length : index;
    return this.#holds(position)
      ? (this.#store.element.read(this.#addressOf(position)) as Element)
      : undefined;
  }

  /** Of a struct, only the fields given are changed. */
  set(index: number, value: ElementPatch): void {
    const { name } = this.#place;
    if (!this.#holds(index)) throw misuse(`${name} index`, `an integer below ${this.length}`, index);
    checkValue(this.#store.field.of, value, `${name}[${index}]`);
    this.#store.element.write(this.#addressOf(index), value);
  }

  /** Returns false, and changes nothing, if the list is full. */
  push(value: ElementPatch): boolean {
    const { length } = this;
    checkValue(this.#store.field.of, value, `${this.#place.name}[${length}]`);
    if (length === this.#store.field.max) return false;
    this.#store.insert(this.#place.at(), length, value);
    return true;
  }

  pop(): Element | undefined {
    return this.removeAt(this.length - 1);
  }

  /** Later elements move up. */
  removeAt(index: number): Element | undefined {
    if (!this.#holds(index)) return undefined;
    const removed = this.at(index);
    this.#store.remove(this.#place.at(), index);
    return removed;
  }

  clear(): void {
    this.#store.erase(this.#place.at());
  }

  /** Over a copy, so the list can be changed meanwhile. */
  [Symbol.iterator](): IterableIterator<Element> {
    return (this.#store.read(this.#place.at()) as Element[]).values();
  }

  #holds(index: number): boolean {
    return Number.isInteger(index) && index >= 0 && index < this.length;
  }

  #addressOf(index: number): number {
    return this.#store.addressOf(this.#place.at(), index);
  }
}

export class LiveMap<Key, Entry, EntryPatch> {
  readonly #store: MapStore;
  readonly #place: Place;

  constructor(store: MapStore, place: Place) {
    this.#store = store;
    this.#place = place;
  }

  get size(): number {
    return this.#store.length(this.#place.at());
  }

  has(key: Key): boolean {
    return this.#store.search(this.#place.at(), key) >= 0;
  }

  get(key: Key): Entry | undefined {
    const at = this.#place.at();
    const index = this.#store.search(at, key);
    return index < 0 ? undefined : (this.#store.values.read(this.#store.addressOf(at, index)) as Entry);
  }

  /** Returns false, and changes nothing, if the key is new and the map is full. */
  set(key: Key, value: EntryPatch): boolean {
    const store = this.#store;
    checkValue(store.field.key, key, `${this.#place.name} key`);
    checkValue(store.field.of, value, `${this.#place.name}[${key}]`);
    const at = this.#place.at();
    const index = store.search(at, key);
    if (index >= 0) store.values.write(store.addressOf(at, index), value);
    else if (store.length(at) < store.field.max) store.insert(at, ~index, { key, value });
    else return false;
    return true;
  }

  delete(key: Key): boolean {
    const at = this.#place.at();
    const index = this.#store.search(at, key);
    if (index >= 0) this.#store.remove(at, index);
    return index >= 0;
  }

  clear(): void {
    this.#store.erase(this.#place.at());
  }

  /** Over a copy, in the order of the keys. */
  [Symbol.iterator](): IterableIterator<[Key, Entry]> {
    return (this.#store.read(this.#place.at()) as Map<Key, Entry>).entries();
  }
}
