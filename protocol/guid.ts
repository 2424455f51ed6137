/** A GUID's text, in lower case. */
export type Guid = string;

export const GUID_BYTES = 16;
export const NIL_GUID: Guid = '00000000-0000-0000-0000-000000000000';
const GUID_PATTERN = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** In either letter case. */
export function isGuid(text: unknown): text is string {
  return typeof text === 'string' && GUID_PATTERN.test(text);
}

export function guidText(bytes: Uint8Array): Guid {
  const digits = Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** Its 16 bytes, in the order of its text. */
export function guidBytes(guid: Guid): Uint8Array {
  const digits = guid.replaceAll('-', '');
  const bytes = new Uint8Array(GUID_BYTES);
  for (let index = 0; index < bytes.length; index++) {
    bytes[index] = Number.parseInt(digits.slice(2 * index, 2 * index + 2), 16);
  }
  return bytes;
}
