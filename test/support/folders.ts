import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';
import * as gameApi from '../../src/system/game-api.ts';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const example = (name) => join(root, 'examples', name);

const made = [];
afterAll(() => {
  for (const folder of made) rmSync(folder, { recursive: true, force: true });
});

/** A temporary folder with these files. Anything but text or bytes is written as JSON. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'shoal-'));
  made.push(folder);
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const isRaw = typeof contents === 'string' || contents instanceof Uint8Array;
    writeFileSync(join(folder, name), isRaw ? contents : JSON.stringify(contents, null, 2));
  }
  return folder;
}

/** A game's folder. The whole API is imported on the source's first line, so line numbers stay as written. */
export function gameWith(source, files = {}) {
  return folderWith({ 'game.ts': `import { ${Object.keys(gameApi)} } from 'shoal'; ${source}`, ...files });
}

/** A readable GUID for tests. */
export const guid = (number) => `${number.toString(16).padStart(8, '0')}-0000-0000-0000-000000000000`;
