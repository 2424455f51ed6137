import type { Manifest } from '../../protocol/manifest.ts';

function missing(): never {
  throw new Error(
    '"shoal/manifest" exists only in a page that "shoal serve" bundles. Elsewhere, import the file that "shoal manifest" writes.',
  );
}

/** The manifest of the game whose page this is. The server puts the real one here as it bundles the page. */
const manifest: Manifest = missing();
export default manifest;
