export type { Handle } from '../../protocol/handle.ts';
export type { Manifest } from '../../protocol/manifest.ts';
export { closeCodes } from '../../protocol/messages.ts';
export type { ClientRoom, Closure } from './client-room.ts';
export type { ClientTable } from './client-types.ts';
export { ConnectError, type ConnectOptions, connect } from './connect.ts';
