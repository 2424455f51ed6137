import type { IncomingHttpHeaders } from 'node:http';

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[?::1\]?)$/i.test(host);
}

/**
 * Whether a page may open a socket. Browsers let any page try, so a server on loopback admits pages from loopback
 * alone, and any other admits its own pages. Programs send no Origin.
 */
export function isOriginAllowed(
  { origin, host }: IncomingHttpHeaders,
  boundHost: string,
  listed: readonly string[],
): boolean {
  if (origin === undefined || listed.includes(origin)) return true;
  if (!URL.canParse(origin)) return false;
  const page = new URL(origin);
  return isLoopback(boundHost) ? isLoopback(page.hostname) : page.host === host;
}
