// Where checkpoints go, to be kept out of the operator's reach.
import { appendFile } from 'node:fs/promises';
import type { Bus } from '@holdpoint/bus';
import { type CheckpointDelivery, postText } from '@holdpoint/contracts';
import type { Settings } from '../settings';
import type { Tree } from '../tree/trees';

const TIMEOUT_MS = 10_000;

export interface Target {
  name: CheckpointDelivery['target'];
  /** The message of what it throws is shown to auditors, so it holds no address or secret. */
  send(tree: Tree): Promise<void>;
}

export function targetsOf(settings: Settings, bus: Bus): Target[] {
  const {
    HOLDPOINT_CHECKPOINT_PATH: path,
    HOLDPOINT_CHECKPOINT_WEBHOOK_URL: url,
    HOLDPOINT_CHECKPOINT_WEBHOOK_SECRET: secret,
    HOLDPOINT_CHECKPOINT_CHAT: chat,
  } = settings;
  return [
    ...(path ? [toFile(path)] : []),
    ...(url && secret ? [toWebhook(url, secret)] : []),
    ...(chat ? [toChat(chat, bus)] : []),
  ];
}

/** It only appends, so the file may be one that the system keeps append-only. */
const toFile = (path: string): Target => ({
  name: 'file',
  send: ({ checkpoint }) =>
    appendFile(path, `${checkpoint}\n`, { flush: true }).catch(({ code }: NodeJS.ErrnoException) => {
      throw new Error(`HOLDPOINT_CHECKPOINT_PATH must name a file that can be appended to (${code}).`);
    }),
});

/** Signed as standardwebhooks.com says. A repeat has the same id. */
const toWebhook = (url: string, secret: string): Target => ({
  name: 'webhook',
  async send({ workspace, origin, size, checkpoint, signedAt }) {
    const { Webhook } = await import('standardwebhooks');
    const [id, now] = [`${origin.replaceAll('/', '_')}_${size}`, new Date()];
    const body = JSON.stringify({
      type: 'holdpoint.checkpoint.signed.v1',
      timestamp: signedAt,
      data: { workspace, origin, size, checkpoint },
    });
    const response = await fetch(url, {
      method: 'POST',
      body,
      headers: {
        'content-type': 'application/json',
        'webhook-id': id,
        'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
        'webhook-signature': new Webhook(secret).sign(id, now, body),
      },
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((error: Error & { cause?: { code?: string } }) => {
      throw new Error(
        `HOLDPOINT_CHECKPOINT_WEBHOOK_URL did not answer (${error.cause?.code ?? error.name}).`,
      );
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`HOLDPOINT_CHECKPOINT_WEBHOOK_URL answered ${response.status}.`);
  },
});

function toChat(address: string, bus: Bus): Target {
  const platform = address.slice(0, address.indexOf(':'));
  const chat = address.slice(platform.length + 1);
  return {
    name: 'chat',
    async send({ checkpoint }) {
      await bus.request(postText(platform), { chat, text: checkpoint }, { timeoutMs: TIMEOUT_MS });
    },
  };
}
