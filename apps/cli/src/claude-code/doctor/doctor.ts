import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Holdpoint } from '@holdpoint/client';
import { bad, good, line, warning } from '@holdpoint/console';
import type { Command } from 'commander';
import { collect, connect, EXIT, explain, outputOf } from '../../frame';
import { readCredentials } from '../hook/credentials';
import { credentialsFileOf, settingsFileOf } from '../places';
import { agentIn, hooksFor } from '../setup/hook-command';
import { readSettings } from '../setup/settings-file';
import { blocksGarbage, blocksWithoutServer, reachesServer } from './proofs';

const MARKS = { ok: good('ok  '), warning: warning('note'), failed: bad('FAIL') };

interface Finding {
  check: string;
  status: keyof typeof MARKS;
  detail: string;
}

export async function doctor(cli: Command): Promise<void> {
  const output = outputOf(cli);
  const findings: Finding[] = [];
  async function check(
    name: string,
    look: () => string | Promise<string>,
    ifNot: Finding['status'] = 'failed',
  ) {
    const finding: Finding = await (async () => look())().then(
      (detail) => ({ check: name, status: 'ok', detail }),
      (error: unknown) => ({ check: name, status: ifNot, detail: explain(error).error.detail }),
    );
    findings.push(finding);
    if (!output.json) output.result(null, [line(MARKS[finding.status], ` ${name}: `, finding.detail)]);
  }

  let agents: string[] = [];
  await check('Settings', () => {
    const installed = installedHooks();
    agents = [...new Set(installed.map(({ agent }) => agent))];
    return `The hooks are in ${installed.map(({ file }) => file).join(' and ')}.`;
  });
  for (const name of agents) {
    const file = credentialsFileOf(name);
    const { command } = hooksFor(file).PreToolUse;
    let agent: Holdpoint | undefined;
    await check('Token', () => isPrivate(file));
    await check('Server', async () => {
      agent = await connectAs(file);
      return `${agent.url} knows the token of agent ${name}.`;
    });
    if (agent) await check('Hook', () => reachesServer(command, agent!));
    await check('Outage', blocksWithoutServer);
    await check('Bad input', () => blocksGarbage(command));
    if (agent) await check('Chat', () => hasChat(cli, name), 'warning');
  }

  const ok = findings.every(({ status }) => status !== 'failed');
  if (output.json) output.result({ ok, findings }, []);
  if (!ok) process.exitCode = EXIT.configuration;
}

/** Only a command that this installation would write is accepted, and so run: a project's settings may be anyone's. */
function installedHooks(): { file: string; agent: string }[] {
  const files = [settingsFileOf('project'), resolve('.claude', 'settings.json'), settingsFileOf('user')];
  const all = [...new Set(files)].map((file) => ({ file, settings: readSettings(file) }));
  // The first file that says anything wins, as in Claude Code.
  const deciding = all.find(({ settings }) => settings.disablesHooks !== undefined);
  if (deciding?.settings.disablesHooks) {
    throw new Error(`${deciding.file} sets "disableAllHooks", so nothing is gated. Remove it.`);
  }

  const installed = all.flatMap(({ file, settings }) => {
    const [command] = settings.ourCommands;
    if (command === undefined) return [];
    const agent = agentIn(command);
    if (agent && settings.has(hooksFor(credentialsFileOf(agent)))) return [{ file, agent }];
    const flag = file === settingsFileOf('project') ? ' --project' : '';
    throw new Error(
      `The hooks in ${file} were changed, or written by another Holdpoint or another Node.js. Run \`holdpoint setup claude-code${flag}\`.`,
    );
  });
  if (installed.length > 0) return installed;
  throw new Error(
    "Neither your settings nor this folder's have the hooks. Run `holdpoint setup claude-code`.",
  );
}

function isPrivate(file: string): string {
  readCredentials(file);
  if (statSync(file).mode & 0o077) throw new Error(`Other users can read ${file}. Give it the mode 600.`);
  return `Only you can read ${file}.`;
}

async function connectAs(file: string): Promise<Holdpoint> {
  const { url, agentToken } = readCredentials(file);
  const client = new Holdpoint({ url, token: agentToken, requestTimeoutSeconds: 5 });
  const me = await client.getMe().catch((error: unknown) => {
    if (explain(error).error.code === 'unauthenticated') return null;
    throw error;
  });
  if (me?.type === 'agent') return client;
  throw new Error(`${url} does not know the token as an agent's. Run \`holdpoint setup claude-code\` again.`);
}

/** Cards go to the chats of the person who made the agent. */
async function hasChat(cli: Command, agent: string): Promise<string> {
  const admin = await connect(cli);
  const owner = (await collect(admin.listAgents({ limit: 500 }))).find(({ name }) => name === agent)?.owner;
  const links = (await collect(admin.listChatLinks({ limit: 500 }))).filter(({ person }) => person === owner);
  if (links.length === 0) {
    throw new Error(
      'No chat is linked, so gates wait for `holdpoint follow` or the web app. For your phone, run `holdpoint setup claude-code --telegram`.',
    );
  }
  const { bots } = await admin.startChatLink();
  const live = bots
    .map(({ platform }) => platform)
    .filter((each) => links.some(({ account }) => account.platform === each));
  if (live.length > 0) return `Cards go to ${owner} on ${live.join(' and ')}.`;
  throw new Error(`${owner} has linked a chat, but its notifier is not running. See the server's output.`);
}
