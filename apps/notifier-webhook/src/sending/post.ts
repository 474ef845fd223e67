import { createHmac } from 'node:crypto';
import type { WebhookAttempt } from '@holdpoint/contracts';
import { guardedPost, type TargetGuard, whyNotPosted } from '@holdpoint/outbound';
import { SECRET_PREFIX } from '../store/endpoints';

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
    const body = Buffer.from(message.body);
    const signed = { 'content-type': 'application/json', ...signatureHeaders(message, body) };
    const response = await guardedPost(guard, { url: message.url, headers: signed, body }, signal);
    const { statusCode: responseStatus = 0, headers } = response;
    return {
      attempt: { at, responseStatus, failure: refusal(responseStatus) },
      retryAfter: headers['retry-after'],
    };
  } catch (error) {
    return { attempt: { at, responseStatus: null, failure: whyNotPosted(error, signal) } };
  }
}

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

function refusal(status: number): string | null {
  if (status >= 200 && status < 300) return null;
  const isRedirect = status >= 300 && status < 400;
  return `The endpoint answered ${status}${isRedirect ? ', and redirects are not followed' : ''}.`;
}
