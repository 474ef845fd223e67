import type { Holdpoint } from '@holdpoint/client';
import { idOf, type Line, line, theOnly, warning } from '@holdpoint/console';
import type { Webhook } from '@holdpoint/contracts';
import { collect, EVERY, idPrefixOf } from '../frame';

export const WEBHOOK_HELP = 'Its id from `webhooks list`, or enough of its start to match only one';

export async function resolveWebhook(client: Holdpoint, typed: string): Promise<Webhook> {
  const prefix = idPrefixOf(typed, 'an id', 'webhooks list');
  const matches = (await collect(client.listWebhooks(EVERY))).filter(({ id }) => id.startsWith(prefix));
  return theOnly('webhook', typed, matches, ({ url }) => new URL(url).origin);
}

const REMEDIES = {
  disabled: 'answered 410, so its events wait. Once it is back, `holdpoint webhooks ping ID` enables it.',
  locked:
    'was sealed with a key that the server lacks, so its events wait. Add that key to webhook.key or HOLDPOINT_WEBHOOK_KEYS, or add the webhook anew.',
};

/** Why a webhook is sent nothing, if it is not. */
export const whyStopped = (webhook: Webhook): Line[] =>
  webhook.status === 'active' ? [] : [line(idOf(webhook), ' ', warning(REMEDIES[webhook.status]))];
