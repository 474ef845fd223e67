import type { Holdpoint } from '@holdpoint/client';
import { CliError } from '@holdpoint/contracts/cli-error';
import type { CodingAgent } from '../agents';
import { credentialsFileOf } from '../hook/credentials';
import { ensureAgent, releaseAgent } from './agent';
import { agentIn, hookCommand } from './hook-command';
import type { Scope } from './installer';

interface Request {
  /** The agent that the hook asks as. */
  agent: string;
  scope: Scope;
  /** An admin's client. It is asked for only when it is needed. */
  connect: () => Promise<Holdpoint>;
}

export async function setUp(codingAgent: CodingAgent, { agent, scope, connect }: Request) {
  if (process.platform === 'win32') throw new CliError('usage', 'The hook needs a POSIX shell. Use WSL.');
  const { installer } = await codingAgent.setup();
  const settingsFile = installer.settingsFile(scope);
  const credentialsFile = credentialsFileOf(codingAgent.name, agent);
  const command = hookCommand(codingAgent.name, credentialsFile);
  // Settings that cannot be merged are refused before anything is made.
  const { disablesHooks, warning } = installer.rehearse(settingsFile, command);
  const { isNew, credentials } = await ensureAgent(
    await connect(),
    { name: agent, label: codingAgent.title, rules: installer.rules(), credentialsFile },
    settingsFile,
  );
  const changed = installer.install(settingsFile, command);
  return { agent, isNew, credentialsFile, settingsFile, changed, disablesHooks, warning, credentials };
}

/** Needs no server: a stopped one is the likeliest reason to undo. A token with an `error` is deleted, but not revoked. */
export async function undo(codingAgent: CodingAgent, { agent: defaultAgent, scope, connect }: Request) {
  const { installer } = await codingAgent.setup();
  const agentsIn = (file: string) =>
    installer.commandsIn(file).flatMap((command) => agentIn(codingAgent.name, command) ?? []);
  function mayUse(file: string, agent: string): boolean {
    try {
      return agentsIn(file).includes(agent);
    } catch {
      return true;
    }
  }

  const settingsFile = installer.settingsFile(scope);
  const agents = new Set([...agentsIn(settingsFile), defaultAgent]);
  const changed = installer.uninstall(settingsFile);
  const tokens: { agent: string; tokenId?: string; error?: unknown }[] = [];
  for (const agent of agents) {
    const credentialsFile = credentialsFileOf(codingAgent.name, agent);
    const released = await releaseAgent(credentialsFile, (file) => mayUse(file, agent));
    if (!released) continue;
    const { url, tokenId } = released;
    try {
      const admin = await connect();
      if (admin.url !== url || !tokenId) throw new CliError('configuration', `It belongs to ${url}.`);
      await admin.revokeToken(tokenId);
      tokens.push({ agent, tokenId });
    } catch (error) {
      tokens.push({ agent, tokenId, error });
    }
  }
  return { settingsFile, changed, tokens };
}
