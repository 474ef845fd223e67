import type { Holdpoint } from '@holdpoint/client';
import { bad, count, faint, good, idOf, moment, theOnly, warning } from '@holdpoint/console';
import type { WebhookDelivery } from '@holdpoint/contracts';
import { type Command, Option } from 'commander';
import {
  CliError,
  collect,
  type Columns,
  connect,
  EVERY,
  examples,
  idPrefixOf,
  outputOf,
  tableOf,
  wholeNumber,
} from '../frame';
import { resolveWebhook, WEBHOOK_HELP, whyStopped } from './shared';

type Status = WebhookDelivery['status'];

const LOOKS: Record<Status, typeof good> = { pending: warning, delivered: good, failed: bad, erased: faint };

const COLUMNS: Columns<WebhookDelivery> = {
  ID: idOf,
  QUEUED: ({ queuedAt }) => moment(queuedAt),
  EVENT: ({ event }) => event.type,
  STATUS: ({ status }) => LOOKS[status](status),
  TRIES: ({ attempts }) => String(attempts),
  DETAIL: ({ lastAttempt, nextAttemptAt: next }) =>
    [lastAttempt?.failure, next && `Next try at ${moment(next)}.`].filter(Boolean).join(' '),
};

async function resolveDelivery(client: Holdpoint, id: string, typed: string): Promise<WebhookDelivery> {
  const idPrefix = idPrefixOf(typed, 'an id', 'webhooks deliveries');
  const { items } = await client.listWebhookDeliveries(id, { idPrefix });
  return theOnly('delivery', typed, items, ({ event, status }) => `${event.type}, ${status}`);
}

export function addDeliveryCommands(webhooks: Command): void {
  webhooks
    .command('deliveries')
    .description("List a webhook's latest deliveries")
    .argument('<webhook>', WEBHOOK_HELP)
    .addOption(new Option('--status <status>', 'Only these').choices(Object.keys(LOOKS)))
    .option('--limit <number>', 'How many, at most 500', wholeNumber, 50)
    .action(async (typed: string, { status, limit }: { status?: Status; limit: number }, cli: Command) => {
      const client = await connect(cli);
      const webhook = await resolveWebhook(client, typed);
      const page = await client.listWebhookDeliveries(webhook.id, { status, limit });
      outputOf(cli).result(page, [
        ...tableOf(page.items, COLUMNS, 'There are no deliveries.'),
        ...(page.nextCursor ? [faint('There are older ones.')] : []),
        ...whyStopped(webhook),
      ]);
    });

  webhooks
    .command('redeliver')
    .description('Send a delivery again now')
    .argument('<webhook>', WEBHOOK_HELP)
    .argument('[delivery]', 'Its id from `webhooks deliveries`, or the start of it')
    .option('--failed', 'Send every delivery that has failed')
    .addHelpText(
      'after',
      examples('holdpoint webhooks redeliver k3f9 07be', 'holdpoint webhooks redeliver k3f9 --failed'),
    )
    .action(async (typed: string, one: string | undefined, { failed }: { failed?: true }, cli: Command) => {
      if ((one === undefined) === !failed)
        throw new CliError('usage', "Give either a delivery's id or --failed.");
      const client = await connect(cli);
      const { id } = await resolveWebhook(client, typed);
      const chosen =
        one === undefined
          ? await collect(client.listWebhookDeliveries(id, { ...EVERY, status: 'failed' }))
          : [await resolveDelivery(client, id, one)];
      const items = [];
      for (const delivery of chosen.reverse()) items.push(await client.redeliverWebhook(id, delivery.id));
      outputOf(cli).done({ items }, 'Queued', ` ${count(items.length, 'event')} again`);
    });
}
