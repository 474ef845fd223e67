import type { Person } from '@holdpoint/client';
import { faint, field, good, line, moment } from '@holdpoint/console';
import type { PersonRole } from '@holdpoint/contracts';
import { type Command, Option } from 'commander';
import { addList, addRemove, CliError, connect, EVERY, examples, names, outputOf, someOf } from '../frame';
import { announce, yesOption } from './consequences';
import { addDetachCommand, addInviteCommand } from './invitations';
import { tokenLines } from './tokens';

const ROLES = ['approver', 'auditor', 'admin'] satisfies PersonRole[];
const ROLE_HELP = `${ROLES.join(', ')}; may be repeated`;
const AGENT_HELP = 'Limit an approver to this agent; may be repeated';

interface PersonOptions {
  role?: PersonRole[];
  agent?: string[];
  allAgents?: boolean;
  email?: string;
  token?: boolean;
}

const roles = someOf(ROLES);

const agentsOf = ({ agents }: Pick<Person, 'agents'>) =>
  agents === 'all' ? 'all' : agents.join(', ') || 'none';
const described = (person: Person) =>
  ` ${person.name}${person.email ? ` <${person.email}>` : ''}: ${person.roles.join(', ')}, for ${person.agents === 'all' ? 'all agents' : agentsOf(person)}`;

export function addWhoami(program: Command): void {
  program
    .command('whoami')
    .description('Say whose token is in use, and on which server')
    .action(async (_options, cli: Command) => {
      const client = await connect(cli);
      const me = await client.getMe();
      outputOf(cli).result({ ...me, url: client.url }, [
        ...field(me.type === 'agent' ? 'Agent' : 'Person', me.name),
        ...field('Email', me.email),
        ...field('Roles', me.roles.join(', ')),
        ...field('Agents', me.type === 'person' && agentsOf(me)),
        ...field('Groups', me.groups.join(', ')),
        ...field('Covers for', me.covers?.join(', ')),
        ...field('Workspace', me.workspace),
        ...field('Server', client.url),
      ]);
    });
}

export function addPeopleCommands(program: Command): void {
  const people = program.command('people').description('Manage who may decide, audit and administer');

  people
    .command('add')
    .description('Add a person, and print their token')
    .argument('<name>')
    .option('--role <role>', `${ROLE_HELP} (default: approver)`, roles)
    .option('--agent <name>', AGENT_HELP, names)
    .option('--email <address>', "Theirs, for mail, company sign-in and a task's owner")
    .option('--no-token', 'For someone who will be invited, or use company sign-in')
    .addHelpText('after', examples('holdpoint people add on-call --role approver --agent deployer'))
    .action(
      async (name: string, { role = ['approver'], agent, email, token }: PersonOptions, cli: Command) => {
        const [client, fields] = [await connect(cli), { roles: role, agents: agent, email }];
        const person = await (token
          ? client.addPerson({ name, ...fields })
          : client.createPerson(name, fields));
        const wayIn =
          'token' in person
            ? tokenLines(person.token as string)
            : [faint('`holdpoint people invite` prints a link that signs them in.')];
        outputOf(cli).result(person, [line(good('Added'), described(person)), ...wayIn]);
      },
    );

  addList(people, 'List people', (client) => client.listPeople(EVERY), {
    NAME: ({ name }) => name,
    ROLES: (person) => person.roles.join(', '),
    AGENTS: agentsOf,
    ADDED: ({ createdAt }) => moment(createdAt),
    EMAIL: ({ email }) => email,
    'COMPANY SIGN-IN': ({ identity, suspended }) =>
      suspended ? `suspended: ${suspended}` : identity && 'yes',
  });
  addInviteCommand(people);
  addDetachCommand(people);

  people
    .command('change')
    .description("Replace a person's roles, their email, or the agents that they are limited to")
    .argument('<name>')
    .option('--role <role>', ROLE_HELP, roles)
    .option('--agent <name>', AGENT_HELP, names)
    .option('--email <address>', 'Theirs, or "" for none')
    .addOption(new Option('--all-agents', 'Lift the limit').conflicts('agent'))
    .addOption(yesOption())
    .action(async (name: string, { role, agent, allAgents, email }: PersonOptions, cli: Command) => {
      if (!role && !agent && !allAgents && email === undefined)
        throw new CliError('usage', 'Say what to change, with --role, --agent, --all-agents or --email.');
      const client = await connect(cli);
      const change = { roles: role, agents: allAgents ? ('all' as const) : agent };
      if (change.roles || change.agents) await announce(client, { person: name, ...change }, cli);
      const person = await client.changePerson(name, { ...change, email });
      outputOf(cli).done(person, 'Changed', described(person));
    });

  addRemove(people, 'Remove a person, and revoke their tokens', async (client, name, cli) => {
    await announce(client, { person: name }, cli);
    await client.removePerson(name);
  }).addOption(yesOption());
}

export function addGroupCommands(program: Command): void {
  const groups = program.command('groups').description('Manage groups of approvers');

  groups
    .command('set')
    .description('Make a group, or replace its members')
    .argument('<name>')
    .argument('<member...>', 'Names of people', names)
    .addOption(yesOption())
    .action(async (name: string, members: string[], _options, cli: Command) => {
      const client = await connect(cli);
      await announce(client, { group: name, members }, cli);
      const group = await client.saveGroup(name, { members });
      outputOf(cli).done(group, 'Saved', ` ${group.name}: ${group.members.join(', ')}`);
    });

  addList(groups, 'List groups', (client) => client.listGroups(EVERY), {
    NAME: ({ name }) => name,
    MEMBERS: ({ members }) => members.join(', '),
  });
  addRemove(groups, 'Remove a group, but not its members', async (client, name, cli) => {
    await announce(client, { group: name }, cli);
    await client.removeGroup(name);
  }).addOption(yesOption());
}
