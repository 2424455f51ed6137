import { type Field, fromColumn, type LeafField, mapValues } from './field.ts';
import type { Handle } from './handle.ts';
import type { SentTable } from './manifest.ts';
import { type Channel, createChannel, grown } from './replica-channel.ts';

/** A node that a client sees. It keeps its identity while it moves between blocks. */
export interface Member {
  readonly handle: Handle;
  row: number;
  /** The blocks that list it: two or none in the middle of a frame, and otherwise one. */
  holders: number;
}

/** A field's channels, in the field's shape. */
interface Branch {
  columns(): unknown;
  read(row: number): unknown;
}

const FIRST_CAPACITY = 16;
const PRESENCE: LeafField = { type: 'bool', default: false };

/** A client's copy of the nodes that it sees of one table, as dense columns. */
export class ReplicaTable {
  readonly schema: SentTable;
  /** In the wire's order: the presence of each optional component, then every leaf. */
  readonly channels: Channel[] = [];
  /** Typed arrays in the components' shape. They are replaced when the table grows. */
  columns: unknown;
  handles = new Float64Array(0);
  /** Each row's index in the rendering group. */
  layers = new Uint8Array(0);

  private readonly members: Member[] = [];
  private readonly memberOf = new Map<number, Member>();
  private readonly released: Member[] = [];
  private readonly presence: Map<string, Channel>;
  private readonly root: Branch;

  constructor(schema: SentTable) {
    this.schema = schema;
    this.presence = new Map(schema.optional.map((name) => [name, this.addChannel(PRESENCE)]));
    this.root = this.addBranch(schema.row);
    this.grow(FIRST_CAPACITY);
  }

  get count(): number {
    return this.members.length;
  }

  /** The node's row, or −1 if the client does not see it. Rows change from frame to frame. */
  rowOf(handle: number | null): number {
    return this.memberOf.get(handle ?? 0)?.row ?? -1;
  }

  /** A copy of the node's sent components, or undefined if the client does not see it. */
  get(handle: number | null): Record<string, unknown> | undefined {
    const row = this.rowOf(handle);
    return row < 0 ? undefined : this.at(row);
  }

  at(row: number): Record<string, unknown> {
    const components = this.root.read(row) as Record<string, unknown>;
    for (const [name, channel] of this.presence) {
      if (!channel.values[row]) delete components[name];
    }
    return components;
  }

  *[Symbol.iterator](): IterableIterator<[Handle, Record<string, unknown>]> {
    for (const { handle, row } of this.members) yield [handle, this.at(row)];
  }

  hold(handle: Handle, layer: number): Member {
    let member = this.memberOf.get(handle);
    if (!member) {
      if (this.count === this.handles.length) this.grow(2 * this.count);
      member = { handle, row: this.count, holders: 0 };
      this.members.push(member);
      this.memberOf.set(handle, member);
      this.handles[member.row] = handle;
    }
    member.holders++;
    this.layers[member.row] = layer;
    return member;
  }

  release(member: Member): void {
    member.holders--;
    this.released.push(member);
  }

  /** Ends a frame: removes the nodes that left a block and entered no other. */
  sweep(): void {
    for (const member of this.released) {
      if (member.holders > 0 || !this.memberOf.delete(member.handle)) continue;
      const last = this.members.pop() as Member;
      if (last === member) continue;
      for (const channel of this.channels) channel.copyRow(member.row, last.row);
      this.handles[member.row] = last.handle;
      this.layers[member.row] = this.layers[last.row];
      this.members[member.row] = last;
      last.row = member.row;
    }
    this.released.length = 0;
  }

  private grow(capacity: number): void {
    for (const channel of this.channels) channel.grow(capacity);
    this.handles = grown(this.handles, capacity);
    this.layers = grown(this.layers, capacity);
    this.columns = this.root.columns();
  }

  private addChannel(field: LeafField): Channel {
    const channel = createChannel(field);
    this.channels.push(channel);
    return channel;
  }

  private addBranch(field: Field): Branch {
    if (field.type === 'struct') {
      const children = mapValues(field.fields, (child) => this.addBranch(child));
      return {
        columns: () => mapValues(children, (child) => child.columns()),
        read(row) {
          const value: Record<string, unknown> = {};
          for (const name in children) value[name] = children[name].read(row);
          return value;
        },
      };
    }
    const channel = this.addChannel(field);
    return { columns: () => channel.values, read: (row) => fromColumn(field, channel.values[row]) };
  }
}
