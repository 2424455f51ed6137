import { join } from 'node:path';
import { layoutFingerprint } from '../../protocol/fingerprint.ts';
import { idsOf } from '../../src/data/layers/layout.ts';
import { LayoutBuilder } from '../../src/system/layout/layout-builder.ts';
import { layoutPathsOfGame, loadLayout } from '../../src/system/layout/load-layout.ts';
import { sha256 } from '../../src/system/sha256.ts';
import { folderWith, guid } from './folders.ts';

/** A group as layers.json has it, by numbers. The first value is the default unless one is given. */
export const group = (id, values, more = {}) => ({
  id: guid(id),
  default: guid(values[0] ?? 1),
  values: values.map((value) => ({ id: guid(value) })),
  ...more,
});

export const tags = (...ids) => ids.map((id) => ({ id: guid(id) }));

export const range = (first, count) => Array.from({ length: count }, (_, index) => first + index);

/** Groups of one value each, to push later ones past the inline slots. */
export const fillers = (count) => range(0, count).map((index) => group(0xf000 + index, [0xf800 + index]));

/** The layout of a folder with this layers.json, these other assets and these registrations. */
export function layoutOf(manifest, assets = {}, register = undefined) {
  const files = Object.entries({ ...(manifest && { 'layers.json': manifest }), ...assets });
  const folder = folderWith(Object.fromEntries(files.map(([name, value]) => [join('assets', name), value])));
  const { tables, warnings } = loadLayout(layoutPathsOfGame(folder), LayoutBuilder.collect(register));
  const ids = idsOf(tables);
  return { tables, warnings, ids, fingerprint: layoutFingerprint(ids, sha256) };
}
