import { createHmac } from 'node:crypto';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { isIP, type LookupFunction } from 'node:net';
import type { WebhookAttempt } from '@holdpoint/contracts';
import { SECRET_PREFIX } from '../store/endpoints';
import { RefusedTarget, type TargetGuard } from '../targets/target-guard';

const READ_AT_MOST_BYTES = 64 * 1024;

const NETWORK_FAILURES: Record<string, string> = {
  ECONNREFUSED: 'The connection was refused.',
  ECONNRESET: 'The connection was cut before an answer came.',
};

export interface Message {
  url: string;
  secret: string;
  eventId: string;
  body: string;
}

export interface Posted {
  attempt: WebhookAttempt;
  retryAfter?: string;
}

/** Sends one signed request, and follows no redirect. It never rejects, and its result holds no text of the endpoint's. */
export async function post(guard: TargetGuard, message: Message, signal: AbortSignal): Promise<Posted> {
  const at = new Date().toISOString();
  try {
    const response = await exchange(message, await guard.addressesOf(message.url, signal), signal);
    const { statusCode: responseStatus = 0, headers } = response;
    return {
      attempt: { at, responseStatus, failure: refusal(responseStatus) },
      retryAfter: headers['retry-after'],
    };
  } catch (error) {
    return { attempt: { at, responseStatus: null, failure: failureOf(error, signal) } };
  }
}

async function exchange(
  message: Message,
  addresses: string[],
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const url = new URL(message.url);
  const body = Buffer.from(message.body);
  const send = url.protocol === 'https:' ? (await import('node:https')).request : httpRequest;
  const headers = {
    'content-type': 'application/json',
    'content-length': body.length,
    'user-agent': 'Holdpoint',
    ...signatureHeaders(message, body),
  };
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

/** As the Standard Webhooks specification has them. */
function signatureHeaders({ secret, eventId }: Message, body: Buffer) {
  const timestamp = Math.floor(Date.now() / 1000);
  const key = Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64');
  const signature = createHmac('sha256', key)
    .update(`${eventId}.${timestamp}.`)
    .update(body)
    .digest('base64');
  return { 'webhook-id': eventId, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
}

async function discard(response: AsyncIterable<Buffer>): Promise<void> {
  let bytes = 0;
  for await (const chunk of response) if ((bytes += chunk.length) > READ_AT_MOST_BYTES) return;
}

function refusal(status: number): string | null {
  if (status >= 200 && status < 300) return null;
  const isRedirect = status >= 300 && status < 400;
  return `The endpoint answered ${status}${isRedirect ? ', and redirects are not followed' : ''}.`;
}

function failureOf(error: unknown, signal: AbortSignal): string {
  if (error instanceof RefusedTarget) return `The URL ${error.message}.`;
  if (signal.aborted) return 'No answer came in time.';
  // Only the code, because a message may quote an address or what the endpoint sent.
  const { code = 'unknown' } = error as NodeJS.ErrnoException;
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) return `Its certificate is not trusted (${code}).`;
  return NETWORK_FAILURES[code] ?? `The request failed (${code}).`;
}
