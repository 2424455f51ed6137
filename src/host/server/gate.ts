import { z } from 'zod';
import { decodeControl } from '../../../protocol/control-codec.ts';
import { FormatError } from '../../../protocol/errors.ts';
import type { Fingerprints } from '../../../protocol/fingerprint.ts';
import { limits } from '../../../protocol/limits.ts';
import { type Hello, PROTOCOL_VERSION, type Refusal } from '../../../protocol/messages.ts';

const LONGEST_FINGERPRINT = 128;
const fingerprint = z.string().max(LONGEST_FINGERPRINT);

// Other keys are ignored, so that a client of a later protocol is told of the mismatch.
const helloSchema = z.object({
  type: z.literal('hello'),
  protocol: z.number(),
  layout: fingerprint,
  schema: fingerprint,
  room: z.unknown().optional(),
});

const ROOM_NAME = new RegExp(`^[\\p{L}\\p{N}_-]{1,${limits.roomName}}$`, 'u');

/** Judges a client's first message. Only a Hello that comes back may be given an index or any state. */
export function judgeHello(bytes: Uint8Array, expected: Fingerprints): Hello | Refusal {
  const { data, error } = helloSchema.safeParse(decodeControl(bytes));
  if (!data)
    throw new FormatError(`expected a hello; "${error.issues[0].path.join('.')}" is missing or not valid`);
  const server = { protocol: PROTOCOL_VERSION, layout: expected.layout, schema: expected.schema };
  const client = { protocol: data.protocol, layout: data.layout, schema: data.schema };
  const isSame =
    client.protocol === server.protocol && client.layout === server.layout && client.schema === server.schema;
  if (!isSame) return { type: 'refused', server, client };
  const room = data.room ?? undefined;
  if (room === undefined || (typeof room === 'string' && ROOM_NAME.test(room))) return { ...data, room };
  throw new FormatError(`a room's name is 1 to ${limits.roomName} letters, digits, "-" or "_"`);
}
