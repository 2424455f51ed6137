import type { ClientTable } from 'shoal/client';
import manifest from 'shoal/manifest';

type Positions = Readonly<Record<'x' | 'y' | 'z', ArrayLike<number>>>;
type Table = Pick<ClientTable, 'count' | 'handles'> & { readonly columns: { readonly position: Positions } };

/** Nodes take two ticks to reach each new position, so a frame that is a tick late causes no stutter. */
const GLIDE_MS = 2000 / manifest.tickRate;
/** Numbers for each row: x, y, z and one more. That is a texel, so the arrays can be textures. */
export const STRIDE = 4;

/** Glides a table's nodes from where they are drawn to where the server last put them. */
export class Motion {
  /** The fourth number is the node's age: how many ticks it has been seen for. */
  from = new Float32Array(0);
  /** The fourth number is the caller's to use. */
  to = new Float32Array(0);
  private drawn = new Float32Array(0);
  private readonly handles: number[] = [];
  private receivedAt = 0;

  /** How far from `from` to `to` the nodes are now. */
  get blend(): number {
    return Math.min((performance.now() - this.receivedAt) / GLIDE_MS, 1);
  }

  /** Call it on every tick. The arrays are replaced when they grow, and hold a multiple of `step` rows. */
  receive(table: Table, step = 1): void {
    const { count, handles, columns } = table;
    const formerRows = this.settle(table);
    if (this.to.length < count * STRIDE) {
      this.to = new Float32Array(Math.ceil(count / step) * step * STRIDE);
      this.from = new Float32Array(this.to.length);
    }
    const { from, to, drawn } = this;
    for (let row = 0, at = 0; row < count; row++, at += STRIDE) {
      to[at] = columns.position.x[row];
      to[at + 1] = columns.position.y[row];
      to[at + 2] = columns.position.z[row];
      const former = this.handles[row] === handles[row] ? row : formerRows.get(handles[row]);
      for (let axis = 0; axis < 3; axis++) {
        from[at + axis] = former === undefined ? to[at + axis] : drawn[former * STRIDE + axis];
      }
      from[at + 3] = former === undefined ? 0 : drawn[former * STRIDE + 3] + 1;
      this.handles[row] = handles[row];
    }
    this.handles.length = count;
    this.receivedAt = performance.now();
  }

  /** Notes where each node is drawn now. Returns the former rows of the few nodes that have left theirs. */
  private settle({ count, handles }: Table): Map<number, number> {
    if (this.drawn.length < this.to.length) this.drawn = new Float32Array(this.to.length);
    const { from, to, drawn, blend } = this;
    const formerRows = new Map<number, number>();
    for (let row = 0; row < this.handles.length; row++) {
      const age = row * STRIDE + 3;
      for (let at = row * STRIDE; at < age; at++) drawn[at] = from[at] + (to[at] - from[at]) * blend;
      drawn[age] = from[age];
      if (row >= count || handles[row] !== this.handles[row]) formerRows.set(this.handles[row], row);
    }
    return formerRows;
  }
}
