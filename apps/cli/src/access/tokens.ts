import type { Token } from '@holdpoint/client';
import { code, faint, good, idOf, line, type Line, moment, strong, theOnly } from '@holdpoint/console';
import { type Command, Option } from 'commander';
import {
  addList,
  CliError,
  collect,
  connect,
  duration,
  EVERY,
  examples,
  idPrefixOf,
  names,
  outputOf,
} from '../frame';

interface IssueOptions {
  person?: string;
  agent?: string;
  label?: string;
  expires?: number;
  bridgeFor?: string[];
}

export const tokenLines = (token: string): Line[] => [faint('This token is shown only once:'), code(token)];

const holderOf = ({ holder, bridgeFor }: Token) =>
  `${holder.type} ${holder.name}${bridgeFor ? `, a bridge for ${bridgeFor.join(', ')}` : ''}`;

function stateOf({ revokedAt, expiresAt }: Token) {
  if (revokedAt) return faint('revoked');
  if (!expiresAt) return good('live');
  return Date.parse(expiresAt) <= Date.now() ? faint('expired') : good(`live until ${moment(expiresAt)}`);
}

export function addTokenCommands(program: Command): void {
  const tokens = program.command('tokens').description('Issue and revoke tokens');

  tokens
    .command('issue')
    .description('Issue another token to a person or an agent, and print it')
    .option('--person <name>', 'To this person')
    .addOption(new Option('--agent <name>', 'To this agent').conflicts('person'))
    .option('--label <text>', 'What it is for')
    .option('--expires <duration>', 'How long it lasts, such as 12h or 90d (default: for ever)', duration)
    .option(
      '--bridge-for <names>',
      "Make it a bridge, which casts these people's votes and none of its own",
      names,
    )
    .addHelpText(
      'after',
      examples(
        'holdpoint tokens issue --agent deployer --label ci --expires 90d',
        'holdpoint tokens issue --person mattermost --bridge-for ana,ben',
      ),
    )
    .action(async ({ person, agent, label, expires, bridgeFor }: IssueOptions, cli: Command) => {
      const name = person ?? agent;
      if (name === undefined)
        throw new CliError('usage', 'Say whose token it is, with --person NAME or --agent NAME.');
      const holder = { type: person === undefined ? 'agent' : 'person', name } as const;
      const token = await (
        await connect(cli)
      ).issueToken({ holder, label, expiresInSeconds: expires, bridgeFor });
      outputOf(cli).result(token, [
        line(good('Issued'), ' token ', idOf(token), ` to ${holderOf(token)}`),
        ...tokenLines(token.token),
      ]);
    });

  addList(tokens, 'List tokens, newest first, without their secrets', (client) => client.listTokens(EVERY), {
    ID: idOf,
    HOLDER: (token) => line(holderOf(token), token.isCurrent && strong(' (this token)')),
    STATE: stateOf,
    ISSUED: ({ createdAt }) => moment(createdAt),
    'LAST USED': ({ lastUsedAt }) => (lastUsedAt ? moment(lastUsedAt) : faint('no record')),
    LABEL: ({ label }) => label,
  });

  tokens
    .command('revoke')
    .description('Revoke a token at once')
    .argument('<id>', 'Its id from `tokens list`, or enough of its start to match only one')
    .action(async (typed: string, _options, cli: Command) => {
      const prefix = idPrefixOf(typed, "a token's id", 'tokens list');
      const client = await connect(cli);
      const matches = (await collect(client.listTokens(EVERY))).filter(({ id }) => id.startsWith(prefix));
      const token = await client.revokeToken(theOnly('token', typed, matches, holderOf).id);
      outputOf(cli).done(token, 'Revoked', ' token ', idOf(token), ` of ${holderOf(token)}`);
    });
}
