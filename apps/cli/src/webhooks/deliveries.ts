import { bad, count, faint, good, idOf, line, moment, type Part, table, warning } from '@holdpoint/console';
import type { WebhookDelivery } from '@holdpoint/contracts';
import { type Command, Option } from 'commander';
import { EVERY } from '../access/shared';
import { CliError, collect, connect, examples, outputOf, wholeNumber } from '../frame';
import { resolveDelivery, resolveWebhook, WEBHOOK_HELP } from './resolve';
import { whyStopped } from './status';

type Status = WebhookDelivery['status'];

const LOOKS = { pending: warning, delivered: good, failed: bad, erased: faint } satisfies Record<
  Status,
  unknown
>;
const HEADINGS = ['ID', 'QUEUED', 'EVENT', 'STATUS', 'TRIES', 'DETAIL'];

function rowOf(delivery: WebhookDelivery): Part[] {
  const { queuedAt, event, status, attempts, lastAttempt, nextAttemptAt } = delivery;
  const next = nextAttemptAt && `Next try at ${moment(nextAttemptAt)}.`;
  const detail = [lastAttempt?.failure, next].filter(Boolean).join(' ');
  return [idOf(delivery), moment(queuedAt), event.type, LOOKS[status](status), String(attempts), detail];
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
        ...(page.items.length > 0
          ? table(HEADINGS, page.items.map(rowOf))
          : [faint('There are no deliveries.')]),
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
      outputOf(cli).result({ items }, [line(good('Queued'), ` ${count(items.length, 'event')} again`)]);
    });
}
