import writeFileAtomic from 'write-file-atomic';
import { fileError } from '../system/json-file.ts';

/** Replaces a file all at once, or not at all. */
export async function writeFile(path: string, text: string): Promise<void> {
  await writeFileAtomic(path, text).catch((error: unknown) => {
    throw fileError(path, error);
  });
}
