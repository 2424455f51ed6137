/** Works out the edit that adds a group, value or tag with a new GUID. The rest of the file stays as it was typed. */
import { randomUUID } from 'node:crypto';
import { applyEdits, modify } from 'jsonc-parser';
import { misuse, ShoalError } from '../../../protocol/errors.ts';
import type { Guid } from '../../../protocol/guid.ts';
import type { Display } from '../../data/layers/keys.ts';
import { type GroupAsset, labelOf } from '../../data/layers/layout.ts';
import { child, itemsOf, type Located, wholeFile } from '../asset-files.ts';
import { JsonFile } from '../json-file.ts';
import type { Registrations } from './layout-builder.ts';
import { type LayoutPaths, type LoadedLayout, loadLayout } from './load-layout.ts';

export interface Addition extends Display {
  readonly what: 'group' | 'value' | 'tag';
  /** For a value: its group's GUID or name. */
  readonly group?: string;
}

export interface Edit {
  readonly id: Guid;
  /** The file with its new text, which gives a valid layout. */
  readonly file: JsonFile;
}

const NEW_MANIFEST = '{\n  "version": 1\n}\n';

export function planAddition(paths: LayoutPaths, registered: Registrations, addition: Addition): Edit {
  const { what, group, name, color, description } = addition;
  if ((what === 'value') !== (group !== undefined))
    throw new ShoalError('--group is for a value, and a value needs it');
  const layout = loadLayout(paths, registered);
  const id = randomUUID();
  const asset = { id, name, color, description };
  const manifest = wholeFile(layout.manifest ?? new JsonFile(paths.manifest, NEW_MANIFEST));

  let file: JsonFile;
  if (what === 'value') {
    file = appended(child(groupAsset(layout, findGroup(layout, group as string), asset), 'values'), asset);
  } else if (what === 'group') {
    const first = { id: randomUUID(), name: 'Default' };
    file = appended(child(manifest, 'groups'), { ...asset, default: first.id, values: [first] });
  } else {
    file = appended(child(manifest, 'tags'), asset);
  }
  loadLayout(paths, registered, file);
  return { id, file };
}

function findGroup({ tables }: LoadedLayout, wanted: string): GroupAsset {
  const matches = tables.groups.filter(({ id, name }) =>
    [id, name?.toLowerCase()].includes(wanted.toLowerCase()),
  );
  if (matches.length === 1) return matches[0];
  const choices = (matches.length > 0 ? matches : tables.groups).map(labelOf).join(', ');
  throw misuse(
    '--group',
    `${matches.length > 0 ? 'the GUID' : 'the name or GUID'} of one of {${choices}}`,
    wanted,
  );
}

/** Where a group's manifest is written. */
function groupAsset(
  { manifest, files }: LoadedLayout,
  group: GroupAsset,
  value: { id: Guid; name?: string },
): Located {
  const file = files.get(group.id);
  if (file) return wholeFile(file);
  const listed = manifest ? itemsOf(child(wholeFile(manifest), 'groups')) : [];
  const inPlace = listed.find((item) => `${child(item, 'id').value}`.toLowerCase() === group.id);
  if (inPlace) return inPlace;
  throw new ShoalError(
    `the group ${labelOf(group)} is declared in code alone; add this to its values: ${JSON.stringify(value.name)}: '${value.id}'`,
  );
}

function appended({ file, path }: Located, item: object): JsonFile {
  const indent = /^[ \t]+/m.exec(file.text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  return new JsonFile(
    file.path,
    applyEdits(file.text, modify(file.text, [...path, -1], item, { formattingOptions })),
  );
}
