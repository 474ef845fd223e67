import { createECDH, createHash, ECDH } from 'node:crypto';
import {
  type Card,
  ChatFailure,
  type Destination,
  type NoticePlatform,
  plainOf,
  type SendOptions,
} from '@holdpoint/cards';
import { invalidFields, type PushMessage, type PushSubscription } from '@holdpoint/contracts';
import {
  deriveKey,
  guardedPost,
  RefusedTarget,
  seal,
  TargetGuard,
  unseal,
  whyNotPosted,
} from '@holdpoint/outbound';
import { generateRequestDetails } from 'web-push';
import { failureOf } from './failures';
import type { PushSettings } from './settings';

const CURVE = 'prime256v1';
const ANSWER_WITHIN_MS = 10_000;
/** How long a push service keeps a message for a device that is off. */
const KEEP_SECONDS = 24 * 3600;

export class Push implements NoticePlatform {
  readonly pace = { everyMs: 10, burst: 50 };
  readonly devices;
  private readonly guard: TargetGuard;
  private readonly sealKey: Buffer;
  private readonly vapidDetails;

  constructor({ HOLDPOINT_PUSH_KEY: secret, HOLDPOINT_PUBLIC_URL: site, ...settings }: PushSettings) {
    this.guard = new TargetGuard(settings.HOLDPOINT_PUSH_ALLOW_CIDRS, 'HOLDPOINT_PUSH_ALLOW_CIDRS');
    // One secret for both: a subscription is bound to the signing key, so it could not outlive that anyway.
    this.sealKey = deriveKey(secret, 'push seal');
    const [privateKey, pair] = [deriveKey(secret, 'push signature'), createECDH(CURVE)];
    pair.setPrivateKey(privateKey);
    const publicKey = pair.getPublicKey('base64url');
    const subject = site.startsWith('https:') ? site : 'mailto:holdpoint@holdpoint.invalid';
    this.vapidDetails = { subject, publicKey, privateKey: privateKey.toString('base64url') };
    this.devices = { publicKey, admit: this.admit.bind(this) };
  }

  paceOf() {
    return { everyMs: 1000, burst: 10 };
  }

  /** Only its summary is sent. */
  fits(): boolean {
    return true;
  }

  async send(destination: Destination, card: Card, { key, path = '/' }: SendOptions): Promise<string> {
    // A gate's summary starts with our own few words on what it wants.
    const [, title = 'Holdpoint', body = card.summary] =
      (card.tone !== 'neutral' && /^(.+?) · (.+)$/.exec(card.summary)) || [];
    await this.push(destination, { title, body, path, isOver: false });
    return key;
  }

  withdraw(destination: Destination, card: Card, { path = '/' }: SendOptions): Promise<void> {
    const [title = '', body = ''] = card.blocks.map(plainOf).join('\n').split('\n');
    return this.push(destination, { title, body, path, isOver: true });
  }

  private async admit(chat: string, { endpoint, keys }: PushSubscription): Promise<string> {
    const refusal = (message: string, ...path: string[]) =>
      invalidFields([{ path: ['subscription', ...path], message }]);
    try {
      ECDH.convertKey(keys.p256dh, CURVE, 'base64url');
    } catch {
      throw refusal("must be a public key on the curve P-256, as a browser's is", 'keys', 'p256dh');
    }
    await this.guard.addressesOf(endpoint, AbortSignal.timeout(ANSWER_WITHIN_MS)).catch((error: unknown) => {
      throw error instanceof RefusedTarget ? refusal(error.message, 'endpoint') : error;
    });
    return seal(this.sealKey, chat, JSON.stringify({ endpoint, keys }));
  }

  private subscriptionOf({ chat, address = '' }: Destination): PushSubscription {
    try {
      return JSON.parse(unseal(this.sealKey, chat, address)) as PushSubscription;
    } catch {
      throw new ChatFailure(
        'unreachable',
        'The device was added under another HOLDPOINT_PUSH_KEY. Opening the web app on it adds it again.',
      );
    }
  }

  private async push(destination: Destination, message: PushMessage): Promise<void> {
    const { endpoint, headers, body } = generateRequestDetails(
      this.subscriptionOf(destination),
      JSON.stringify(message),
      {
        vapidDetails: this.vapidDetails,
        TTL: KEEP_SECONDS,
        urgency: message.isOver ? 'normal' : 'high',
        // The service drops what it still holds on this topic, so a phone that was off never rings for a settled gate.
        topic: createHash('sha256')
          .update(destination.chat + message.path)
          .digest('base64url')
          .slice(0, 32),
      },
    );
    const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
    const answer = await guardedPost(this.guard, { url: endpoint, headers, body }, signal).catch(
      (error: unknown) => {
        throw new ChatFailure('outage', `The push service was not reached. ${whyNotPosted(error, signal)}`);
      },
    );
    const failure = failureOf(answer.statusCode ?? 0, answer.headers['retry-after']);
    if (failure) throw failure;
  }
}
