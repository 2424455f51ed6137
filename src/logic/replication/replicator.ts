import { ByteWriter } from '../../../protocol/bytes.ts';
import { type PackedEvents, writeFrameHead } from '../../../protocol/frame-head.ts';
import { limits } from '../../../protocol/limits.ts';
import type { ClientSchema } from '../../../protocol/manifest.ts';
import { view } from '../../data/declarations.ts';
import type { MaskStore } from '../../data/layers/mask-store.ts';
import type { State } from '../../data/state.ts';
import type { StructStore } from '../../data/storage/fixed-stores.ts';
import { blockOf, type Carve, STRUCTURE } from '../../data/storage/memory.ts';
import type { Part } from '../../data/table.ts';
import type { Job } from '../jobs/job.ts';
import { type EncoderPlan, planEncoder, type Space } from './encoder-plan.ts';
import { SentTexts } from './sent-texts.ts';

// Words of a viewer, as native/kernels/encoder-memory.h has them.
const OCCUPANT = 0;
const CENTER = 1;
const RADIUS = 4;
const MASK = 5;
const FRAME_AT = 13;
const FRAME_LENGTH = 14;
const VIEWER_WORDS = 15;

interface ViewColumns {
  readonly follow: Float64Array;
  readonly center: Readonly<Record<'x' | 'y' | 'z', Float32Array>>;
  readonly radius: Float32Array;
}

/** Encodes a frame for each client as a tick's last job. All that it keeps is scratch. */
export class Replicator {
  readonly job: Job;
  /** By seat, set by the host before a tick: 1 for a client that can take a frame. */
  readonly wanted: Uint8Array;
  private readonly state: State;
  private readonly space: Space | undefined;
  private readonly plan: EncoderPlan;
  private readonly texts: SentTexts;
  private readonly seatEnd: Uint32Array;
  private readonly viewers: Uint32Array;
  private readonly viewerFloats: Float32Array;
  private readonly scratch: Uint8Array;
  private readonly frames: Uint8Array;
  /** For each of the game's events, its index on the wire, or −1. */
  private readonly eventIndices: readonly number[];
  private readonly events = new ByteWriter();
  private readonly prefix = new ByteWriter();

  constructor(state: State, schema: ClientSchema, space: Space | undefined, carve: Carve) {
    this.state = state;
    this.space = space;
    this.plan = planEncoder(state, schema, space);
    this.eventIndices = state.schema.events.map((event) =>
      schema.events.findIndex(({ name }) => name === event.name),
    );
    this.seatEnd = carve('u32', 1);
    this.wanted = carve('u8', state.players.max);
    this.viewers = carve('u32', VIEWER_WORDS * state.players.max);
    this.viewerFloats = new Float32Array(this.viewers.buffer, this.viewers.byteOffset, this.viewers.length);
    this.texts = new SentTexts(this.plan, carve);
    this.scratch = carve('u8', state.kernels.encoderScratchBytes(this.plan.words));
    this.frames = carve('u8', limits.frameBytes);
    const stateBytes = blockOf(state.players.header);
    this.job = {
      owner: 'sending state',
      reads: [STRUCTURE],
      writes: [],
      prepare: () => 1,
      run: () => this.encode(stateBytes),
    };
  }

  /** Visits the last tick's frames. They are copies, since a socket does not copy what it is given. */
  forEachFrame(visit: (seat: number, frame: Uint8Array) => void): void {
    const { viewers } = this;
    const seats = this.seatEnd[0];
    if (seats === 0) return;
    const last = (seats - 1) * VIEWER_WORDS;
    const frames = this.frames.slice(0, viewers[last + FRAME_AT] + viewers[last + FRAME_LENGTH]);
    for (let seat = 0; seat < seats; seat++) {
      const start = viewers[seat * VIEWER_WORDS + FRAME_AT];
      const length = viewers[seat * VIEWER_WORDS + FRAME_LENGTH];
      if (length > 0) visit(seat, frames.subarray(start, start + length));
    }
  }

  /** The last tick's sent events. Their bytes are the writer's. */
  packEvents(writer = new ByteWriter()): PackedEvents {
    let count = 0;
    writer.length = 0;
    this.state.events.forEach((index, value) => {
      if (this.eventIndices[index] < 0) return;
      writer.varint(this.eventIndices[index]).raw(value);
      count++;
    });
    return { count, bytes: writer.bytes() };
  }

  private encode(stateBytes: Uint8Array): void {
    this.texts.update();
    const viewers = this.packViewers();
    const { plan, texts, scratch, frames } = this;
    this.state.kernels.encodeFrames(
      plan.words,
      stateBytes,
      texts.bytes,
      viewers,
      this.packPrefix(),
      scratch,
      frames,
    );
  }

  private packPrefix(): Uint8Array {
    const { count, bytes } = this.packEvents(this.events);
    this.prefix.length = 0;
    return writeFrameHead(this.prefix, this.state.tick, count).raw(bytes).bytes();
  }

  private packViewers(): Uint32Array {
    const { state, viewers, viewerFloats } = this;
    const { players } = state;
    const store = (players.parts.get(view.name) as Part).store as StructStore;
    const { follow, center, radius } = store.columns(view.name) as ViewColumns;
    viewers.fill(0, 0, VIEWER_WORDS * this.seatEnd[0]);
    let seatEnd = 0;
    for (let row = 0; row < players.count; row++) {
      const seat = players.slots[row];
      if (this.wanted[seat] === 0) continue;
      seatEnd = Math.max(seatEnd, seat + 1);
      const at = seat * VIEWER_WORDS;
      viewers[at + OCCUPANT] = players.generations[seat];
      viewerFloats[at + RADIUS] = radius[row];
      (store.children.sees as MaskStore).copyBits(row, viewers, at + MASK);
      if (this.copyPosition(follow[row], at + CENTER)) continue;
      viewerFloats[at + CENTER] = center.x[row];
      viewerFloats[at + CENTER + 1] = center.y[row];
      viewerFloats[at + CENTER + 2] = center.z[row];
    }
    this.seatEnd[0] = seatEnd;
    return viewers.subarray(0, VIEWER_WORDS * seatEnd);
  }

  /** Returns false if the node is gone or has no position. */
  private copyPosition(node: number, at: number): boolean {
    const row = this.state.rowOf(node);
    const part = row >= 0 && this.space && this.state.tableOf(node).parts.get(this.space.position.name);
    if (!part) return false;
    for (const [axis, { array }] of part.columns.entries()) this.viewerFloats[at + axis] = array[row];
    return true;
  }
}
