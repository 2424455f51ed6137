declare const brand: unique symbol;

/**
 * Names one node or player for as long as it lives, and nothing afterwards.
 * It is a 53-bit integer: 21 bits of generation (never 0), 8 of table, 24 of slot. Columns hold 0 for no node.
 */
export type Handle = number & { readonly [brand]: 'Handle' };

export const LAST_GENERATION = 0x1f_ffff;
const GENERATION_UNIT = 0x1_0000_0000;
const SLOT_BITS = 24;

export function makeHandle(table: number, slot: number, generation: number): Handle {
  return (generation * GENERATION_UNIT + (((table << SLOT_BITS) | slot) >>> 0)) as Handle;
}

export function tableOf(handle: number): number {
  return handle >>> SLOT_BITS;
}

export function slotOf(handle: number): number {
  return handle & ((1 << SLOT_BITS) - 1);
}
