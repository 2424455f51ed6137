import { encodeTickRecord } from '../../../protocol/tick-record.ts';

/** Gathers joins, leaves and inputs into the next tick's record. A seat is a slot in the players' table. */
export class Seating {
  private readonly taken: Uint8Array;
  private readonly joins = new Set<number>();
  private readonly leaves: number[] = [];
  private readonly inputs = new Map<number, Uint8Array>();
  /** No seat below this is free. */
  private firstFree = 0;

  constructor(seats: number, taken: Iterable<number> = []) {
    this.taken = new Uint8Array(seats);
    for (const seat of taken) this.taken[seat] = 1;
  }

  get isFull(): boolean {
    return this.taken.indexOf(0, this.firstFree) < 0;
  }

  /** Takes the lowest free seat. The room must not be full. */
  join(): number {
    const seat = this.taken.indexOf(0, this.firstFree);
    this.firstFree = seat + 1;
    this.taken[seat] = 1;
    this.joins.add(seat);
    return seat;
  }

  /** Leaves are applied before joins, so the seat is free at once. */
  leave(seat: number): void {
    this.inputs.delete(seat);
    if (!this.joins.delete(seat)) this.leaves.push(seat);
    this.taken[seat] = 0;
    this.firstFree = Math.min(this.firstFree, seat);
  }

  /** Only the last input before a tick counts. */
  input(seat: number, bytes: Uint8Array): void {
    this.inputs.set(seat, bytes);
  }

  /** Encodes what was gathered, and starts afresh. */
  take(): Uint8Array {
    const inputs = Array.from(this.inputs, ([seat, bytes]) => ({ seat, bytes }));
    const record = encodeTickRecord({ leaves: this.leaves.splice(0), joins: [...this.joins], inputs });
    this.joins.clear();
    this.inputs.clear();
    return record;
  }
}
