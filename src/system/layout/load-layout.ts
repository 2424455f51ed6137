import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ShoalError } from '../../../protocol/errors.ts';
import type { Guid } from '../../../protocol/guid.ts';
import { findAssets } from '../asset-files.ts';
import { JsonFile, Problems } from '../json-file.ts';
import { gatherLayout } from './gather-layout.ts';
import { type InternedLayout, internLayout } from './intern-layout.ts';
import { LayoutBuilder, type Registrations } from './layout-builder.ts';

export interface LayoutPaths {
  /** It need not exist. */
  readonly manifest: string;
  readonly assets: string;
}

export interface LoadedLayout extends InternedLayout {
  /** Every JSON asset that has a file of its own. */
  readonly files: ReadonlyMap<Guid, JsonFile>;
}

/** A game keeps layers.json in assets/, or beside it. */
export function layoutPathsOfGame(folder: string): LayoutPaths {
  const assets = join(folder, 'assets');
  const [inside, beside] = [assets, folder].map((parent) => join(parent, 'layers.json'));
  if (existsSync(inside) && existsSync(beside))
    throw new ShoalError(`${inside} and ${beside} both exist; keep one`);
  return { manifest: existsSync(beside) ? beside : inside, assets };
}

export function layoutPathsOfFile(manifest: string): LayoutPaths {
  const parent = dirname(manifest);
  return { manifest, assets: basename(parent) === 'assets' ? parent : join(parent, 'assets') };
}

/** `manifest` stands in for the file on disk, to try an edit before it is written. */
export function loadLayout(
  paths: LayoutPaths,
  registered: Registrations = LayoutBuilder.collect(),
  manifest?: JsonFile,
): LoadedLayout {
  const problems = new Problems();
  const files = findAssets(paths.assets, problems);
  const file =
    manifest ??
    (existsSync(paths.manifest) ? problems.attempt(() => new JsonFile(paths.manifest)) : undefined);
  return { ...internLayout(gatherLayout(file, files, registered, problems), problems), files };
}
