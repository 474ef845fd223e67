import { bad, code, faint, good, idOf, line, moment } from '@holdpoint/console';
import type { Webhook } from '@holdpoint/contracts';
import type { Command } from 'commander';
import {
  CliError,
  collect,
  type Columns,
  connect,
  EVERY,
  examples,
  names,
  outputOf,
  tableOf,
} from '../frame';
import { addDeliveryCommands } from './deliveries';
import { resolveWebhook, WEBHOOK_HELP, whyStopped } from './shared';

interface AddOptions {
  agent?: string[];
  type?: string[];
}

/** `turn.ready` is short for `holdpoint.turn.ready.v1`, and `gate.*` for `holdpoint.gate.*`. */
const inFull = (type: string) =>
  `holdpoint.${type.replace(/^holdpoint\./, '')}${/(\*|\.v\d+)$/.test(type) ? '' : '.v1'}`;

const COLUMNS: Columns<Webhook> = {
  ID: idOf,
  STATUS: ({ status }) => (status === 'active' ? good(status) : bad(status)),
  AGENTS: ({ agents }) => agents?.join(',') ?? 'all',
  EVENTS: ({ types }) => types?.join(',') ?? 'all',
  ADDED: ({ createdAt }) => moment(createdAt),
  URL: ({ url }) => url,
};

export function addWebhookCommands(program: Command): void {
  const webhooks = program.command('webhooks').description('Send events to your own endpoints');

  webhooks
    .command('add')
    .description('Send events to a URL from now on, and print the secret that signs them')
    .argument('<url>')
    .option('--agent <name>', "Only this agent's tasks and gates; may be repeated", names)
    .option('--type <type>', 'Only these events, such as turn.ready or "gate.*"; may be repeated', names)
    .addHelpText(
      'after',
      examples('holdpoint webhooks add https://app.example.com/holdpoint --agent refunds --type turn.ready'),
    )
    .action(async (url: string, { agent, type }: AddOptions, cli: Command) => {
      const webhook = await (await connect(cli)).addWebhook({ url, agents: agent, types: type?.map(inFull) });
      outputOf(cli).result(webhook, [
        line(good('Added'), ' webhook ', idOf(webhook)),
        faint('Its signing secret is shown only once:'),
        code(webhook.secret),
      ]);
    });

  webhooks
    .command('list')
    .description('List webhooks, without their secrets')
    .action(async (_options, cli: Command) => {
      const items = await collect((await connect(cli)).listWebhooks(EVERY));
      const rows = tableOf(items, COLUMNS, 'There are no webhooks.');
      outputOf(cli).result({ items }, [...rows, ...items.flatMap(whyStopped)]);
    });

  webhooks
    .command('ping')
    .description('Send a signed test event once, and enable a disabled webhook that takes it')
    .argument('<webhook>', WEBHOOK_HELP)
    .action(async (typed: string, _options, cli: Command) => {
      const client = await connect(cli);
      const { id, status } = await resolveWebhook(client, typed);
      const attempt = await client.pingWebhook(id);
      if (attempt.failure) throw new CliError('unavailable', `The ping failed. ${attempt.failure}`);
      outputOf(cli).result(attempt, [
        line(good('Delivered.'), ` The endpoint answered ${attempt.responseStatus}.`),
        ...(status === 'disabled' ? [line('It is enabled again, and is sent the events that waited.')] : []),
      ]);
    });

  addDeliveryCommands(webhooks);

  webhooks
    .command('remove')
    .description('Remove a webhook, and drop what it has not yet been sent')
    .argument('<webhook>', WEBHOOK_HELP)
    .action(async (typed: string, _options, cli: Command) => {
      const client = await connect(cli);
      const webhook = await resolveWebhook(client, typed);
      await client.removeWebhook(webhook.id);
      outputOf(cli).done({ removed: webhook.id }, 'Removed', ' webhook ', idOf(webhook));
    });
}
