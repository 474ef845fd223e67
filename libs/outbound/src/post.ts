import { request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { isIP, type LookupFunction } from 'node:net';
import { RefusedTarget, type TargetGuard } from './target-guard';

const READ_AT_MOST_BYTES = 64 * 1024;
const LONGEST_RETRY_AFTER_SECONDS = 3600;

const NETWORK_FAILURES: Record<string, string> = {
  ECONNREFUSED: 'The connection was refused.',
  ECONNRESET: 'The connection was cut before an answer came.',
};

/** Sends one request to an address that the guard allows, and follows no redirect. */
export async function guardedPost(
  guard: TargetGuard,
  { body, ...request }: { url: string; headers: OutgoingHttpHeaders; body: Buffer },
  signal: AbortSignal,
): Promise<Pick<IncomingMessage, 'statusCode' | 'headers'>> {
  const addresses = await guard.addressesOf(request.url, signal);
  const url = new URL(request.url);
  const send = url.protocol === 'https:' ? (await import('node:https')).request : httpRequest;
  const headers = { ...request.headers, 'content-length': body.length, 'user-agent': 'Holdpoint' };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    // With no agent there is no pooled connection and no proxy, so only these addresses are dialled.
    send(url, { method: 'POST', headers, signal, agent: false, lookup: answering(addresses) }, resolve)
      .on('error', reject)
      // An upgrade ends the request with neither an answer nor an error.
      .on('close', () => reject(Object.assign(new Error('Closed'), { code: 'ECONNRESET' })))
      .end(body);
  });
  // The status is the answer. The rest is read only so that the endpoint does not see its client hang up.
  await discard(response).catch(() => undefined);
  return response;
}

/** Stands in for DNS, which could answer differently from when the addresses were checked. */
const answering =
  (addresses: string[]): LookupFunction =>
  (_hostname, { all }, callback) => {
    const found = addresses.map((address) => ({ address, family: isIP(address) }));
    // Later, as a real look-up would be: the socket has no listener for errors yet.
    setImmediate(() => (all ? callback(null, found) : callback(null, found[0]!.address, found[0]!.family)));
  };

async function discard(response: AsyncIterable<Buffer>): Promise<void> {
  let bytes = 0;
  for await (const chunk of response) if ((bytes += chunk.length) > READ_AT_MOST_BYTES) return;
}

/** It holds nothing of the URL, and no text of the endpoint's. */
export function whyNotPosted(error: unknown, signal: AbortSignal): string {
  if (error instanceof RefusedTarget) return `The URL ${error.message}.`;
  if (signal.aborted) return 'No answer came in time.';
  // Only the code, because a message may quote an address or what the endpoint sent.
  const { code = 'unknown' } = error as NodeJS.ErrnoException;
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) return `Its certificate is not trusted (${code}).`;
  return NETWORK_FAILURES[code] ?? `The request failed (${code}).`;
}

/** The wait that a Retry-After header asks for, as seconds or as a date, up to an hour. 0 if it asks for none. */
export function retryAfterSeconds(header = ''): number {
  const seconds = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return seconds > 0 ? Math.min(seconds, LONGEST_RETRY_AFTER_SECONDS) : 0;
}
