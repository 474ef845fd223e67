// The agent that Claude Code asks as, and the file that holds its token.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ApiError, Holdpoint } from '@holdpoint/client';
import type { Rule } from '@holdpoint/contracts';
import { writePrivateFile } from '@holdpoint/launcher';
import { collect } from '../../frame';
import { type AgentCredentials, readCredentials } from '../hook/credentials';
import { claudeFolder, credentialsFileOf, ownFolder } from '../places';

const BOOKKEEPING =
  'TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput BashOutput ToolSearch EnterPlanMode';

/** Beyond the `coding` preset: what Claude Code does all the time, and what touches nothing outside itself. */
const ownRules = (): Rule[] => [
  {
    when: `server == '' && tool in ${JSON.stringify(BOOKKEEPING.split(' '))}`,
    ruling: 'allow',
    description: 'Claude Code keeps its own books.',
  },
  {
    when: `server == '' && tool in ["Agent", "Task"] && !has(args.isolation)`,
    ruling: 'allow',
    description: "Each of a subagent's own calls is ruled on.",
  },
  {
    when: `file.action == 'edit' && size(file.paths) == 1 && file.paths[0].endsWith('.md') && file.paths[0].isUnder(${JSON.stringify(join(claudeFolder(), 'plans'))})`,
    ruling: 'allow',
    description: 'Claude Code drafts its plan.',
  },
];

function savedCredentials(agent: string): AgentCredentials | null {
  try {
    return readCredentials(credentialsFileOf(agent));
  } catch {
    return null;
  }
}

async function save(agent: string, credentials: AgentCredentials): Promise<void> {
  mkdirSync(ownFolder(), { recursive: true, mode: 0o700 });
  await writePrivateFile(credentialsFileOf(agent), `${JSON.stringify(credentials, null, 2)}\n`);
}

/** An agent that exists keeps its policy, and a token that works is kept. */
export async function ensureAgent(admin: Holdpoint, agent: string, settingsFile: string) {
  const saved = savedCredentials(agent);
  const usedBy = [...new Set([...(saved?.usedBy ?? []), settingsFile])];
  const isKept = saved?.url === admin.url && (await speaksFor(saved, agent));
  const { isNew, ...token } = isKept ? { ...saved, isNew: false } : await newToken(admin, agent);
  const credentials = { url: admin.url, agentToken: token.agentToken, tokenId: token.tokenId, usedBy };
  await save(agent, credentials);
  return { isNew, credentials };
}

async function speaksFor({ url, agentToken }: AgentCredentials, agent: string): Promise<boolean> {
  try {
    const { type, name } = await new Holdpoint({ url, token: agentToken }).getMe();
    return type === 'agent' && name === agent;
  } catch (error) {
    if (error instanceof ApiError && error.status !== 401) throw error;
    return false;
  }
}

async function newToken(admin: Holdpoint, name: string) {
  const added = await admin.addAgent({ name, preset: 'coding' }).catch((error: unknown) => {
    if (error instanceof ApiError && error.code === 'name_taken') return null;
    throw error;
  });
  if (!added) {
    const { id, token } = await admin.issueToken({ holder: { type: 'agent', name }, label: 'Claude Code' });
    return { isNew: false, agentToken: token, tokenId: id };
  }

  const { interactive, unattended } = await admin.getPolicy(name);
  await admin.savePolicy(name, {
    interactive: { ...interactive, rules: [...interactive.rules, ...ownRules()] },
    unattended: { ...unattended, rules: [...unattended.rules, ...ownRules()] },
  });
  const tokens = await collect(admin.listTokens({ limit: 500 }));
  const own = tokens.find(
    ({ holder, revokedAt }) => holder.type === 'agent' && holder.name === name && !revokedAt,
  );
  return { isNew: true, agentToken: added.token, tokenId: own?.id };
}

/** Deletes the credentials once no settings file uses them, and returns them so that the token can be revoked. */
export async function releaseAgent(
  agent: string,
  isStillUsing: (settingsFile: string) => boolean,
): Promise<AgentCredentials | null> {
  const saved = savedCredentials(agent);
  if (!saved) return null;
  const usedBy = saved.usedBy?.filter(isStillUsing) ?? [];
  if (usedBy.length > 0) return save(agent, { ...saved, usedBy }).then(() => null);
  rmSync(credentialsFileOf(agent));
  return saved;
}
