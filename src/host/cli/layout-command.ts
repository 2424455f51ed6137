import { existsSync, statSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { ShoalError } from '../../../protocol/errors.ts';
import { layoutFingerprint } from '../../../protocol/fingerprint.ts';
import type { Asset } from '../../data/layers/keys.ts';
import { INLINE_GROUPS, idsOf, type LayoutTables } from '../../data/layers/layout.ts';
import type { InternedLayout } from '../../system/layout/intern-layout.ts';
import { layoutPathsOfFile, loadLayout } from '../../system/layout/load-layout.ts';
import { loadGame } from '../../system/loading/load-game.ts';
import { sha256 } from '../../system/sha256.ts';
import { printNote } from '../notes.ts';
import { counted, type Outcome } from './outcome.ts';

/** The layout of a game's folder, or of a layers.json alone. */
export async function layoutAt(path: string): Promise<InternedLayout> {
  if (!existsSync(path)) throw new ShoalError(`${path}: no such file or directory`);
  if (!statSync(path).isDirectory()) return loadLayout(layoutPathsOfFile(path));
  const warnings: string[] = [];
  const game = await loadGame(path, (note) =>
    note.level === 'warning' ? warnings.push(note.text) : printNote(note),
  );
  return { tables: game.build.layout, warnings };
}

export async function layoutCommand(path: string): Promise<Outcome> {
  const { tables, warnings } = await layoutAt(path);
  const ids = idsOf(tables);
  const fingerprint = layoutFingerprint(ids, sha256);
  const lines = [
    `Fingerprint ${fingerprint}`,
    ...tableOf(tables),
    ...warnings.map((text) => `warning: ${text}`),
  ];
  return { data: { fingerprint, ...ids, warnings }, text: lines.join('\n') };
}

/** A name from a file, safe for one line of a terminal. */
export function shownName({ name = '' }: Asset): string {
  return stripVTControlCharacters(name).replace(/\p{Cc}/gu, ' ');
}

function tableOf({ groups, tags, physics, rendering }: LayoutTables): string[] {
  const row = (index: number, asset: Asset, remark = ''): string =>
    `  ${String(index).padStart(5)}  ${asset.id}  ${shownName(asset)}${remark}`.trimEnd();
  const groupLines = groups.flatMap((group, slot) => {
    const remarks = [
      counted(group.values.length, 'value'),
      ...(group.id === physics ? ['physics'] : []),
      ...(group.id === rendering ? ['rendering'] : []),
      ...(slot < INLINE_GROUPS ? [] : [group.dense ? 'dense' : 'sparse']),
    ];
    const values = group.values.map((value, index) => row(index, value, index === 0 ? ' (default)' : ''));
    return ['', `Group ${slot}  ${group.id}  ${shownName(group)} (${remarks.join(', ')})`, ...values];
  });
  return [...groupLines, '', counted(tags.length, 'tag'), ...tags.map((tag, id) => row(id, tag))];
}
