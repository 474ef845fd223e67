import { Holdpoint } from '@holdpoint/client';
import { setUp, undo } from '@holdpoint/coding-agents';
import type { CodingAgent } from '@holdpoint/coding-agents/agents';
import { code, faint, good, type Line, line, warning } from '@holdpoint/console';
import type { Command } from 'commander';
import { connect, explain, type Output, outputOf } from '../frame';
import { setUpTelegram } from './telegram';

interface SetupOptions {
  agent: string;
  project?: boolean;
  telegram?: boolean;
  undo?: boolean;
  data?: string;
}

export async function runSetup(codingAgent: CodingAgent, cli: Command): Promise<void> {
  const options = cli.optsWithGlobals<SetupOptions>();
  const { agent, project, telegram, data } = options;
  const output = outputOf(cli);
  const request = { agent, scope: project ? 'project' : 'user', connect: () => connect(cli) } as const;
  if (options.undo) return printUndone(await undo(codingAgent, request), output);

  const { credentials, warning: caution, ...result } = await setUp(codingAgent, request);
  output.result(result, [
    result.isNew
      ? line(
          good('Added'),
          ` agent ${agent}. It may read, and edit its working folder. It asks for the rest.`,
        )
      : line(good('Kept'), ` agent ${agent} and its policy.`),
    line(good(result.changed ? 'Added' : 'Kept'), ` the hooks in ${result.settingsFile}`),
    line(faint(`Its token is in ${result.credentialsFile}`)),
    ...(caution ? [warning(caution)] : []),
  ]);
  if (telegram) {
    const asAgent = new Holdpoint({ url: credentials.url, token: credentials.agentToken });
    await setUpTelegram(await connect(cli), asAgent, { title: codingAgent.title, data }, output);
  }
  if (!output.json) output.result(null, nextSteps(codingAgent, options));
}

function nextSteps({ name, title }: CodingAgent, { project, telegram }: SetupOptions): Line[] {
  const setup = `holdpoint setup ${name}${project ? ' --project' : ''}`;
  const steps = Object.entries({
    'holdpoint follow': 'Decide in this terminal',
    ...(!telegram && { [`${setup} --telegram`]: 'Decide on your phone' }),
    'holdpoint doctor': 'Check the whole path',
    [`${setup} --undo`]: 'Take the hooks out',
  });
  const width = Math.max(...steps.map(([command]) => command.length)) + 2;
  return [
    line(),
    line(`Start a new ${title} session. While Holdpoint is down, its tool calls are denied.`),
    ...steps.map(([command, purpose]) =>
      line('  ', code(command), ' '.repeat(width - command.length), faint(purpose)),
    ),
  ];
}

function printUndone(
  { settingsFile, changed, tokens }: Awaited<ReturnType<typeof undo>>,
  output: Output,
): void {
  const revoked = tokens.filter(({ error }) => !error).map(({ tokenId }) => tokenId);
  output.result({ settingsFile, changed, revoked }, [
    changed
      ? line(good('Removed'), ` the hooks from ${settingsFile}`)
      : line(`${settingsFile} has no hooks of Holdpoint's.`),
    ...tokens.flatMap(({ agent, tokenId = 'ID', error }) =>
      error
        ? [
            line(
              warning(`The token of agent ${agent} is deleted here, but not revoked. `),
              explain(error).error.detail,
            ),
            line('Later, run ', code(`holdpoint tokens revoke ${tokenId}`)),
          ]
        : [line(good('Revoked'), ` its token. Agent ${agent}, its policy and its history stay.`)],
    ),
  ]);
}
