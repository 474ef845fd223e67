import type { Holdpoint } from '@holdpoint/client';
import { theOnly } from '@holdpoint/console';
import type { Webhook, WebhookDelivery } from '@holdpoint/contracts';
import { EVERY } from '../access/shared';
import { CliError, collect } from '../frame';

export const WEBHOOK_HELP = 'Its id from `webhooks list`, or enough of its start to match only one';

export async function resolveWebhook(client: Holdpoint, typed: string): Promise<Webhook> {
  const prefix = idPrefixOf(typed, 'list');
  const matches = (await collect(client.listWebhooks(EVERY))).filter(({ id }) => id.startsWith(prefix));
  return theOnly('webhook', typed, matches, ({ url }) => new URL(url).origin);
}

export async function resolveDelivery(
  client: Holdpoint,
  id: string,
  typed: string,
): Promise<WebhookDelivery> {
  const { items } = await client.listWebhookDeliveries(id, { idPrefix: idPrefixOf(typed, 'deliveries') });
  return theOnly('delivery', typed, items, ({ event, status }) => `${event.type}, ${status}`);
}

/** What was typed is not repeated, because it may be the secret or the URL. */
function idPrefixOf(typed: string, listedBy: string): string {
  if (/^[a-z0-9]{1,32}$/i.test(typed)) return typed.toLowerCase();
  throw new CliError('usage', `That is not an id. Find the id with \`holdpoint webhooks ${listedBy}\`.`);
}
