import { Holdpoint } from '@holdpoint/client';
import { code, faint, good, type Line, line, warning } from '@holdpoint/console';
import type { Command } from 'commander';
import { CliError, connect, explain, outputOf } from '../../frame';
import type { AgentCredentials } from '../hook/credentials';
import { credentialsFileOf, settingsFileOf } from '../places';
import { ensureAgent, releaseAgent } from './agent';
import { agentIn, hooksFor } from './hook-command';
import { changeSettings, readSettings } from './settings-file';
import { setUpTelegram } from './telegram';

export interface SetupOptions {
  agent: string;
  project?: boolean;
  telegram?: boolean;
  undo?: boolean;
  data?: string;
}

export async function setUp(cli: Command): Promise<void> {
  const { agent, project, telegram, undo, data } = cli.optsWithGlobals<SetupOptions>();
  const file = settingsFileOf(project ? 'project' : 'user');
  if (undo) return takeOut(cli, file, agent);
  if (process.platform === 'win32') throw new CliError('usage', 'The hook needs a POSIX shell. Use WSL.');

  const credentialsFile = credentialsFileOf(agent);
  const hooks = hooksFor(credentialsFile);
  // Settings that cannot be merged are refused before anything is made.
  const { disablesHooks } = readSettings(file).with(hooks);
  const admin = await connect(cli);
  const { isNew, credentials } = await ensureAgent(admin, agent, file);
  const changed = changeSettings(file, (settings) => settings.with(hooks));

  const output = outputOf(cli);
  output.result({ agent, isNew, credentialsFile, settingsFile: file, changed, disablesHooks }, [
    isNew
      ? line(
          good('Added'),
          ` agent ${agent}. It may read, and edit its working folder. It asks for the rest.`,
        )
      : line(good('Kept'), ` agent ${agent} and its policy.`),
    line(good(changed ? 'Added' : 'Kept'), ` the hooks in ${file}`),
    line(faint(`Its token is in ${credentialsFile}`)),
    ...(disablesHooks
      ? [warning('Nothing is gated until you remove "disableAllHooks" from that file.')]
      : []),
  ]);
  if (telegram) {
    const asAgent = new Holdpoint({ url: credentials.url, token: credentials.agentToken });
    await setUpTelegram(admin, asAgent, data, output);
  }
  if (!output.json) output.result(null, nextSteps(Boolean(telegram), Boolean(project)));
}

function nextSteps(hasTelegram: boolean, isProject: boolean): Line[] {
  const setup = `holdpoint setup claude-code${isProject ? ' --project' : ''}`;
  const steps: [string, string][] = [
    ['holdpoint follow', 'Decide in this terminal'],
    ...(hasTelegram ? [] : [[`${setup} --telegram`, 'Decide on your phone'] as [string, string]]),
    ['holdpoint doctor', 'Check the whole path'],
    [`${setup} --undo`, 'Take the hooks out'],
  ];
  const width = Math.max(...steps.map(([command]) => command.length)) + 2;
  return [
    line(),
    line('Start a new Claude Code session. While Holdpoint is down, its tool calls are denied.'),
    ...steps.map(([command, purpose]) =>
      line('  ', code(command), ' '.repeat(width - command.length), faint(purpose)),
    ),
  ];
}

/** Needs no server: a stopped one is the likeliest reason to undo. */
async function takeOut(cli: Command, file: string, defaultAgent: string): Promise<void> {
  const agents = new Set([...agentsIn(file), defaultAgent]);
  const changed = changeSettings(file, (settings) => settings.withoutOurs());
  const lines = [
    changed ? line(good('Removed'), ` the hooks from ${file}`) : line(`${file} has no hooks of Holdpoint's.`),
  ];

  const revoked = [];
  for (const agent of agents) {
    const released = await releaseAgent(agent, (other) => mayUse(other, agent));
    if (!released) continue;
    try {
      await revoke(cli, released);
      revoked.push(released.tokenId);
      lines.push(line(good('Revoked'), ` its token. Agent ${agent}, its policy and its history stay.`));
    } catch (error) {
      lines.push(
        line(
          warning(`The token of agent ${agent} is deleted here, but not revoked. `),
          explain(error).error.detail,
        ),
        line('Later, run ', code(`holdpoint tokens revoke ${released.tokenId ?? 'ID'}`)),
      );
    }
  }
  outputOf(cli).result({ settingsFile: file, changed, revoked }, lines);
}

const agentsIn = (file: string) =>
  readSettings(file).ourCommands.flatMap((command) => agentIn(command) ?? []);

function mayUse(file: string, agent: string): boolean {
  try {
    return agentsIn(file).includes(agent);
  } catch {
    return true;
  }
}

async function revoke(cli: Command, { url, tokenId }: AgentCredentials): Promise<void> {
  const admin = await connect(cli);
  if (admin.url !== url || !tokenId) throw new CliError('configuration', `It belongs to ${url}.`);
  await admin.revokeToken(tokenId);
}
