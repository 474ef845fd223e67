import type { Agent } from '@holdpoint/client';
import { code, faint, field, good, type Line, line, warning } from '@holdpoint/console';
import type { Labels, NatsUser, Preset } from '@holdpoint/contracts';
import { type Command, Option } from 'commander';
import { addList, addRemove, CliError, connect, EVERY, examples, labels, outputOf } from '../frame';
import { tokenLines } from './tokens';

const LABEL_HELP = "Put on each of its gates, over the runner's own; may be repeated";
const PRESETS = ['coding', 'backstop'] satisfies Preset[];

interface AgentChanges {
  label?: Labels;
  clearLabels?: boolean;
  owner?: string;
}

const labelsOf = (agent: Agent) =>
  Object.entries(agent.labels)
    .map(([name, value]) => `${name}=${value}`)
    .join(' ');

function natsUserLines(natsUser: NatsUser): Line[] {
  const { url, user, password, inboxPrefix, requestPrefix, events, config } = natsUser;
  return [
    // Not a field, which would be wrapped and could then not be copied.
    line(faint('URL'.padEnd(12)), url),
    ...field('User', user),
    ...field('Password', line(code(password), faint(' (shown only once)'))),
    ...field('Inbox', inboxPrefix),
    ...field('Requests', `${requestPrefix}.{open,wait,claim,outcome,withdrawal}`),
    ...field('Events', events.subject),
    ...field('Stream', events.stream),
    ...field('Consumer', events.consumer),
    ...(config === null
      ? []
      : [
          [],
          warning("The user works once this is in your broker's configuration:"),
          ...config.split('\n').map((row) => line(row)),
        ]),
  ];
}

export function addAgentCommands(program: Command): void {
  const agents = program.command('agents').description('Manage the agents that may ask');

  agents
    .command('add')
    .description('Add an agent, and print its token')
    .argument('<name>', 'Lower-case letters, digits and "-"')
    .addOption(
      new Option('--preset <preset>', 'Its first policy. With none, a person decides every call.').choices(
        PRESETS,
      ),
    )
    .option('--label <name=value>', LABEL_HELP, labels)
    .addHelpText('after', examples('holdpoint agents add coder --preset coding --label env=dev'))
    .action(async (name: string, { preset, label }: { preset?: Preset; label?: Labels }, cli: Command) => {
      const agent = await (await connect(cli)).addAgent({ name, preset, labels: label });
      outputOf(cli).result(agent, [line(good('Added'), ` agent ${agent.name}`), ...tokenLines(agent.token)]);
    });

  addList(agents, 'List agents', (client) => client.listAgents(EVERY), {
    NAME: ({ name }) => name,
    OWNER: ({ owner }) => owner,
    POLICY: ({ policyVersion }) => `version ${policyVersion}`,
    LABELS: labelsOf,
  });

  agents
    .command('change')
    .description("Replace an agent's labels, or its owner")
    .argument('<name>')
    .option('--label <name=value>', LABEL_HELP, labels)
    .addOption(new Option('--clear-labels', 'Leave it with none').conflicts('label'))
    .option('--owner <person>', 'Who answers for it')
    .action(async (name: string, { label, clearLabels, owner }: AgentChanges, cli: Command) => {
      if (!label && !clearLabels && owner === undefined)
        throw new CliError('usage', 'Say what to change, with --label, --clear-labels or --owner.');
      const agent = await (await connect(cli)).changeAgent(name, { labels: clearLabels ? {} : label, owner });
      outputOf(cli).done(
        agent,
        'Changed',
        ` agent ${agent.name}: owned by ${agent.owner}, ${labelsOf(agent) || 'no labels'}`,
      );
    });

  addRemove(agents, 'Remove an agent, end its tasks and revoke its credentials', (client, name) =>
    client.removeAgent(name),
  );

  agents
    .command('nats-user')
    .description('Give an agent a NATS user, replacing any that it had')
    .argument('<name>')
    .option('--revoke', 'Take its user away instead')
    .action(async (name: string, { revoke }: { revoke?: boolean }, cli: Command) => {
      const client = await connect(cli);
      if (revoke) {
        await client.revokeNatsUser(name);
        return outputOf(cli).done({ revoked: name }, 'Revoked', ` the NATS user of agent ${name}`);
      }
      const user = await client.issueNatsUser(name);
      outputOf(cli).result(user, natsUserLines(user));
    });
}
