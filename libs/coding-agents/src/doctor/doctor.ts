import { statSync } from 'node:fs';
import { ApiError, Holdpoint } from '@holdpoint/client';
import { type CodingAgent, skipNotice } from '../agents';
import { credentialsFileOf, readCredentials, setupCommand } from '../hook/credentials';
import { agentIn, hookCommand } from '../setup/hook-command';
import type { Installer } from '../setup/installer';
import { installerOf } from '../setup/installers';
import { hasChat } from './chat';
import { blocksGarbage, blocksWithoutServer, reachesServer } from './proofs';

export interface Finding {
  check: string;
  status: 'ok' | 'warning' | 'failed';
  detail: string;
}

interface Installed {
  file: string;
  agent: string;
}

/** Each finding as it is made. `connect` gives an admin's client. */
export async function* diagnose(
  codingAgent: CodingAgent,
  connect: () => Promise<Holdpoint>,
): AsyncGenerator<Finding> {
  const { name } = codingAgent;
  const installer = await installerOf(codingAgent);
  let installed: Installed[] = [];
  yield check('Settings', () => {
    installed = installedHooks(name, installer);
    return `The hooks are in ${installed.map(({ file }) => file).join(' and ')}.`;
  });
  for (const { file, agent } of installer.confirm ? installed : []) {
    yield check('Loading', () => installer.confirm!(file, hookCommand(name, credentialsFileOf(name, agent))));
  }
  if (installed.length > 0) yield { check: 'Limit', status: 'warning', detail: skipNotice(codingAgent) };
  for (const agent of new Set(installed.map((each) => each.agent))) {
    const file = credentialsFileOf(name, agent);
    const command = hookCommand(name, file);
    let client: Holdpoint | undefined;
    yield check('Token', () => isPrivate(name, file));
    yield check('Server', async () => {
      client = await connectAs(name, file);
      return `${client.url} knows the token of agent ${agent}.`;
    });
    if (client) yield check('Hook', () => reachesServer(installer, command, client!));
    yield check('Outage', () => blocksWithoutServer(installer, name));
    yield check('Bad input', () => blocksGarbage(installer, command));
    if (client) yield check('Chat', async () => hasChat(await connect(), name, agent), 'warning');
  }
}

async function check(
  name: string,
  look: () => string | Promise<string>,
  ifNot: Finding['status'] = 'failed',
): Promise<Finding> {
  try {
    return { check: name, status: 'ok', detail: await look() };
  } catch (error) {
    return { check: name, status: ifNot, detail: (error as Error).message };
  }
}

/** Only a command that this installation would write is accepted, and so run: a project's settings may be anyone's. */
function installedHooks(name: string, installer: Installer): Installed[] {
  const installed = installer.activeFiles().flatMap((file) => {
    const [command] = installer.commandsIn(file);
    if (command === undefined) return [];
    const agent = agentIn(name, command);
    if (agent && installer.isInstalled(file, hookCommand(name, credentialsFileOf(name, agent))))
      return [{ file, agent }];
    const flag = file === installer.settingsFile('project') ? ' --project' : '';
    throw new Error(
      `The hooks in ${file} were changed, or written by another Holdpoint or another Node.js. Run ${setupCommand(name + flag)}.`,
    );
  });
  if (installed.length > 0) return installed;
  throw new Error(`Neither your settings nor this folder's have the hooks. Run ${setupCommand(name)}.`);
}

function isPrivate(name: string, file: string): string {
  readCredentials(name, file);
  if (statSync(file).mode & 0o077) throw new Error(`Other users can read ${file}. Give it the mode 600.`);
  return `Only you can read ${file}.`;
}

async function connectAs(name: string, file: string): Promise<Holdpoint> {
  const { url, agentToken } = readCredentials(name, file);
  const client = new Holdpoint({ url, token: agentToken, requestTimeoutSeconds: 5 });
  const me = await client.getMe().catch((error: unknown) => {
    if (error instanceof ApiError && error.code === 'unauthenticated') return null;
    throw error;
  });
  if (me?.type === 'agent') return client;
  throw new Error(`${url} does not know the token as an agent's. Run ${setupCommand(name)} again.`);
}
