import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { mapsAsObjects } from '../../protocol/value-check.ts';
import { root } from './folders.ts';

const pathOf = (name) => join(root, 'protocol/vectors', `${name}.json`);

export const toHex = (bytes) => Buffer.from(bytes).toString('hex');
export const fromHex = (hex) => new Uint8Array(Buffer.from(hex.replaceAll('-', ''), 'hex'));
export const asJson = (value) => JSON.parse(JSON.stringify(value, mapsAsObjects));
export const readVectors = (name) => JSON.parse(readFileSync(pathOf(name), 'utf8'));

/** After a change of format and of its version, rewrite the vectors with WRITE_VECTORS=1, then `npm run format`. */
export function expectVectors(name, made) {
  if (process.env.WRITE_VECTORS) writeFileSync(pathOf(name), JSON.stringify(made, mapsAsObjects));
  expect(asJson(made)).toEqual(readVectors(name));
}
