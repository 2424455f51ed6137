// In a browser bundle, ws is an empty stub. Node 20 has no WebSocket of its own.
import NodeWebSocket from 'ws';
import { decodeControl, encodeControl } from '../../protocol/control-codec.ts';
import { FormatError, messageOf, misuse, ShoalError } from '../../protocol/errors.ts';
import type { Typed } from '../../protocol/field-types.ts';
import type { Manifest } from '../../protocol/manifest.ts';
import {
  closeCodes,
  type Hello,
  PROTOCOL_VERSION,
  type Refusal,
  type Welcome,
} from '../../protocol/messages.ts';
import { bytesOf, ClientRoom, type Closure } from './client-room.ts';

export interface ConnectOptions {
  /** A room to join, which is made if need be. Without it, any public room with a free seat. */
  readonly room?: string;
  /** How long to wait for the first state; 30 seconds unless given. */
  readonly timeoutMs?: number;
}

const DEFAULT_TIMEOUT_MS = 30_000;

/** The server could not be reached, or gave no seat. */
export class ConnectError extends ShoalError {
  override name = 'ConnectError';
  /** One of `closeCodes`, or WebSocket's own. */
  readonly code: number;
  /** On a mismatch, both sides' protocol versions and fingerprints. */
  readonly refusal: Refusal | undefined;

  constructor(url: string, { code, reason }: Closure, refusal?: Refusal) {
    const differences = (['protocol', 'layout', 'schema'] as const)
      .filter((part) => refusal?.server?.[part] !== refusal?.client?.[part])
      .map(
        (part) =>
          `\n  the server's ${part}: ${refusal?.server?.[part]}\n  this client's ${part}: ${refusal?.client?.[part]}`,
      );
    super(`could not join ${url}: ${reason || 'the connection failed'}${differences.join('')}`);
    this.code = code;
    this.refusal = refusal;
  }
}

/** Joins a room. It resolves once the first state has come. */
export function connect<G extends Typed = Typed>(
  url: string,
  manifest: Manifest,
  options: ConnectOptions = {},
): Promise<ClientRoom<G>> {
  return new Promise((resolve, reject) => {
    if (manifest?.version !== 1) throw misuse('connect() manifest', 'a manifest of version 1', manifest);
    const Socket = globalThis.WebSocket ?? (NodeWebSocket as unknown as typeof WebSocket);
    const socket = new Socket(url.replace(/^http/i, 'ws'));
    let refusal: Refusal | undefined;
    let trouble = '';

    const fail = ({ code, reason }: Closure): void => {
      clearTimeout(timer);
      reject(new ConnectError(url, { code, reason: reason || trouble }, refusal));
      socket.close();
    };
    const timer = setTimeout(
      () => fail({ code: closeCodes.silent, reason: 'no state came in time' }),
      options.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    );
    const enter = (welcome: Welcome): void => {
      const room: ClientRoom<G> = new ClientRoom<G>(socket, manifest, welcome, () => {
        clearTimeout(timer);
        stopWatching();
        resolve(room);
      });
      const stopWatching = room.onClose(fail);
    };

    socket.binaryType = 'arraybuffer';
    socket.onclose = fail;
    socket.onerror = (event) => {
      trouble = (event as ErrorEvent).message;
    };
    socket.onopen = () => {
      const hello: Hello = { type: 'hello', protocol: PROTOCOL_VERSION, ...manifest.fingerprints };
      socket.send(encodeControl(options.room === undefined ? hello : { ...hello, room: options.room }));
    };
    socket.onmessage = ({ data }) => {
      try {
        const message = decodeControl(bytesOf(data)) as Welcome | Refusal;
        if (message.type === 'welcome') enter(message);
        else if (message.type === 'refused') refusal = message;
        else throw new FormatError('expected a welcome or a refusal');
      } catch (error) {
        fail({ code: closeCodes.malformed, reason: `this is not a Shoal server (${messageOf(error)})` });
      }
    };
  });
}
