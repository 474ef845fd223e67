import { Holdpoint } from '@holdpoint/client';
import { gatedAgents, installedAgents, setUp, undo } from '@holdpoint/coding-agents';
import { CODING_AGENTS, type CodingAgent, skipNotice } from '@holdpoint/coding-agents/agents';
import { code, faint, good, type Line, line, warning } from '@holdpoint/console';
import type { Preset } from '@holdpoint/contracts';
import type { Command } from 'commander';
import { CliError, connect, explain, type Output, outputOf } from '../frame';
import { offerOwnRules } from './own-rules';
import { offerService } from '../service/offer';
import { setUpTelegram } from './telegram';

const PRESETS: Record<Preset, string> = {
  coding: 'It may read, and edit its working folder. It asks for the rest.',
  backstop: 'Danger waits for a person. The rest is logged, and left to its own checks.',
};

interface SetupOptions {
  /** Only where a coding agent was named. */
  agent?: string;
  project?: boolean;
  preset?: Preset;
  takeRules?: boolean;
  telegram?: boolean;
  undo?: boolean;
  data?: string;
}

export async function runSetupOfFound(cli: Command): Promise<void> {
  const isUndo = cli.optsWithGlobals<SetupOptions>().undo;
  const found = isUndo ? await gatedAgents() : installedAgents();
  if (found.length > 0) return runSetup(found, cli);
  if (isUndo) return outputOf(cli).result({ changed: false }, [line('No coding agent is set up.')]);
  const programs = CODING_AGENTS.map(({ program }) => program).join(', ');
  throw new CliError(
    'notFound',
    `None of ${programs} is on the PATH. Install one, or name it, as in \`holdpoint setup claude-code\`.`,
  );
}

export async function runSetup(codingAgents: CodingAgent[], cli: Command): Promise<void> {
  const options = cli.optsWithGlobals<SetupOptions>();
  const { project, telegram, data } = options;
  const output = outputOf(cli);
  const requestFor = ({ name }: CodingAgent) =>
    ({
      agent: options.agent ?? name,
      scope: project ? 'project' : 'user',
      preset: options.preset,
      connect: () => connect(cli),
    }) as const;
  if (options.undo) {
    for (const each of codingAgents) printUndone(await undo(each, requestFor(each)), output);
    return;
  }

  await offerService(cli);
  let last;
  for (const codingAgent of codingAgents) {
    const result = await setUp(codingAgent, requestFor(codingAgent));
    printSetUp(codingAgent, result, options, output);
    await offerOwnRules(await connect(cli), codingAgent, { ...options, agent: result.agent }, output);
    last = { title: codingAgent.title, ...result.credentials };
  }
  if (telegram && last) {
    const asAgent = new Holdpoint({ url: last.url, token: last.agentToken });
    await setUpTelegram(await connect(cli), asAgent, { title: last.title, data }, output);
  }
  if (!output.json) output.result(null, nextSteps(codingAgents, options));
}

function printSetUp(
  codingAgent: CodingAgent,
  { credentials, warning: caution, ...result }: Awaited<ReturnType<typeof setUp>>,
  { preset, project }: SetupOptions,
  output: Output,
): void {
  const notes = [
    project && 'The hooks name paths of this machine, so keep that file out of version control.',
    ...(caution ? [] : [codingAgent.remark, skipNotice(codingAgent)]),
  ];
  output.result({ codingAgent: codingAgent.name, ...result }, [
    result.isNew
      ? line(good('Added'), ` agent ${result.agent}. ${PRESETS[preset ?? 'coding']}`)
      : line(
          good('Kept'),
          ` agent ${result.agent} and its policy.`,
          preset && warning(' A preset is only for a new agent: name one with --agent.'),
        ),
    line(good(result.changed ? 'Added' : 'Kept'), ` the hooks in ${result.settingsFile}`),
    line(faint(`Its token is in ${result.credentialsFile}`)),
    ...notes.filter(Boolean).map((note) => line(faint(String(note)))),
    ...(caution ? [warning(caution)] : []),
    line(),
  ]);
}

function nextSteps(codingAgents: CodingAgent[], { agent, project, telegram }: SetupOptions): Line[] {
  const name = agent && codingAgents[0]?.name;
  const setup = ['holdpoint setup', name, project && '--project'].filter(Boolean).join(' ');
  const steps = Object.entries({
    'holdpoint follow': 'Decide in this terminal',
    ...(!telegram && { [`${setup} --telegram`]: 'Decide on your phone' }),
    'holdpoint doctor': 'Check the whole path',
    [`${setup} --undo`]: 'Take the hooks out',
  });
  const width = Math.max(...steps.map(([command]) => command.length)) + 2;
  const titles = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(
    codingAgents.map(({ title }) => title),
  );
  return [
    line(`Start a new ${titles} session. While Holdpoint is down, its tool calls are denied.`),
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
