import type { Kind } from './declarations.ts';
import type { GuidPool } from './layers/guid-pool.ts';
import type { Layout } from './layers/layout.ts';
import { Membership } from './layers/membership.ts';
import { NodeTags } from './layers/node-tags.ts';
import type { TagIndex } from './layers/tag-index.ts';
import type { StoreContext } from './storage/create-store.ts';
import type { Carve } from './storage/memory.ts';
import { type DormantColumn, Table } from './table.ts';

export interface NodeContext extends StoreContext {
  readonly layout: Layout;
  readonly pool: GuidPool;
  readonly tagIndex: TagIndex;
  /** Every kind's table and the players', once they are all made. */
  readonly tables: readonly NodeTable[];
}

/** A kind's table, with what every node has beside its components. Whatever a game does not use stays dormant. */
export class NodeTable extends Table {
  readonly membership: Membership;
  readonly tags: NodeTags;
  /** Handles, or 0. Hierarchy keeps these and the two after them. */
  readonly parent: DormantColumn<'f64'>;
  readonly firstChild: DormantColumn<'f64'>;
  readonly nextSibling: DormantColumn<'f64'>;
  readonly previousSibling: DormantColumn<'f64'>;
  /** 0 if the node and all its ancestors are active. */
  readonly inactive: DormantColumn<'u8'>;
  /** The number of the loaded scene that the node is in, or 0 if it is persistent. */
  readonly scene: DormantColumn<'u32'>;

  constructor(declaration: Kind, index: number, carve: Carve, context: NodeContext) {
    super(declaration, index, carve, context);
    const { heap, layout, pool } = context;
    this.membership = new Membership(this, carve, heap, layout, pool);
    this.tags = new NodeTags(this, carve, context);
    this.parent = this.addDormantColumn('f64', carve);
    this.firstChild = this.addDormantColumn('f64', carve);
    this.nextSibling = this.addDormantColumn('f64', carve);
    this.previousSibling = this.addDormantColumn('f64', carve);
    this.inactive = this.addDormantColumn('u8', carve);
    this.scene = this.addDormantColumn('u32', carve);
  }

  override remove(row: number): void {
    this.membership.release(row);
    this.tags.release(row);
    super.remove(row);
  }
}
