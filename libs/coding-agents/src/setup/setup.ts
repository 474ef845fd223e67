import type { Holdpoint } from '@holdpoint/client';
import type { Preset } from '@holdpoint/contracts';
import { CliError } from '@holdpoint/contracts/cli-error';
import type { CodingAgent } from '../agents';
import { credentialsFileOf, findCredentials } from '../hook/credentials';
import { ensureAgent, releaseAgent } from './agent';
import { agentIn, hookCommand } from './hook-command';
import type { Installer, Scope } from './installer';
import { installerOf } from './installers';

interface Request {
  /** The agent that the hook asks as. */
  agent: string;
  scope: Scope;
  /** For an agent that is new. */
  preset?: Preset;
  /** An admin's client. It is asked for only when it is needed. */
  connect: () => Promise<Holdpoint>;
}

export async function setUp(codingAgent: CodingAgent, { agent, scope, preset = 'coding', connect }: Request) {
  if (process.platform === 'win32') throw new CliError('usage', 'The hook needs a POSIX shell. Use WSL.');
  const installer = await installerOf(codingAgent);
  const settingsFile = installer.settingsFile(scope);
  const credentialsFile = credentialsFileOf(codingAgent.name, agent);
  const command = hookCommand(codingAgent.name, credentialsFile);
  // Settings that cannot be merged are refused before anything is made.
  const rehearsal = installer.rehearse(settingsFile, command);
  if (installer.runsEqualHooksTwice) refuseDouble(codingAgent, installer, scope, agent);
  const { isNew, credentials } = await ensureAgent(
    await connect(),
    { name: agent, label: codingAgent.title, preset, rules: installer.rules(), credentialsFile },
    settingsFile,
  );
  const changed = await changeHooks(installer, settingsFile, () => installer.install(settingsFile, command));
  const warning = rehearsal.warning ?? (await whySkipped(installer, settingsFile, command));
  const disablesHooks = rehearsal.disablesHooks ?? (warning ? true : undefined);
  return { agent, isNew, credentialsFile, settingsFile, changed, disablesHooks, warning, credentials };
}

const changeHooks = (installer: Installer, file: string, change: () => boolean) =>
  installer.whileRemoving && installer.commandsIn(file).length > 0
    ? installer.whileRemoving(file, change)
    : change();

/** Of two hooks that ask about one call as one agent, the second finds the approval spent, or asks again. */
function refuseDouble({ name, title }: CodingAgent, installer: Installer, scope: Scope, agent: string): void {
  const [own, user] = [installer.settingsFile(scope), installer.settingsFile('user')];
  const others = scope === 'user' ? (findCredentials(credentialsFileOf(name, agent))?.usedBy ?? []) : [user];
  const other = others.find(
    (file) => file !== own && installer.commandsIn(file).some((command) => agentIn(name, command) === agent),
  );
  if (!other) return;
  throw new CliError(
    'conflict',
    `${other} already asks as agent ${agent}, and ${title} would run both hooks. Undo that one, or give this one another --agent.`,
  );
}

async function whySkipped(installer: Installer, file: string, command: string): Promise<string | undefined> {
  try {
    await installer.enable?.(file, command);
    await installer.confirm?.(file, command);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** Needs no server: a stopped one is the likeliest reason to undo. A token with an `error` is deleted, but not revoked. */
export async function undo(codingAgent: CodingAgent, { agent: defaultAgent, scope, connect }: Request) {
  const installer = await installerOf(codingAgent);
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
  const changed = await changeHooks(installer, settingsFile, () => installer.uninstall(settingsFile));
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
