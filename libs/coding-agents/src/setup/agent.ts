// The agent that a hook asks as, and the file that holds its token.
import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { ApiError, Holdpoint } from '@holdpoint/client';
import { collect } from '@holdpoint/console';
import type { Preset, Rule } from '@holdpoint/contracts';
import { writePrivateFile } from '@holdpoint/launcher';
import { type AgentCredentials, findCredentials } from '../hook/credentials';

interface WantedAgent {
  name: string;
  /** For a token that is issued to an agent that exists. */
  label: string;
  preset: Preset;
  /** For an agent that is new, after those of the `coding` preset. */
  rules: Rule[];
  credentialsFile: string;
}

async function save(file: string, credentials: AgentCredentials): Promise<void> {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  await writePrivateFile(file, `${JSON.stringify(credentials, null, 2)}\n`);
}

/** An agent that exists keeps its policy, and a token that works is used again. */
export async function ensureAgent(admin: Holdpoint, agent: WantedAgent, settingsFile: string) {
  const saved = findCredentials(agent.credentialsFile);
  const usedBy = [...new Set([...(saved?.usedBy ?? []), settingsFile])];
  const works = saved?.url === admin.url && (await speaksFor(saved, agent.name));
  const { isNew, agentToken, tokenId } = works ? { ...saved, isNew: false } : await newToken(admin, agent);
  const credentials = { url: admin.url, agentToken, tokenId, usedBy };
  await save(agent.credentialsFile, credentials);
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

async function newToken(admin: Holdpoint, { name, label, preset, rules }: WantedAgent) {
  const added = await admin.addAgent({ name, preset }).catch((error: unknown) => {
    if (error instanceof ApiError && error.code === 'name_taken') return null;
    throw error;
  });
  if (!added) {
    const { id, token } = await admin.issueToken({ holder: { type: 'agent', name }, label });
    return { isNew: false, agentToken: token, tokenId: id };
  }

  if (preset === 'coding') {
    const { interactive, unattended } = await admin.getPolicy(name);
    await admin.savePolicy(name, {
      interactive: { ...interactive, rules: [...interactive.rules, ...rules] },
      unattended: { ...unattended, rules: [...unattended.rules, ...rules] },
      terminal: { answers: true, cardAfterSeconds: 5 },
    });
  }
  const tokens = await collect(admin.listTokens({ limit: 500 }));
  const own = tokens.find(
    ({ holder, revokedAt }) => holder.type === 'agent' && holder.name === name && !revokedAt,
  );
  return { isNew: true, agentToken: added.token, tokenId: own?.id };
}

/** Deletes the credentials once no settings file uses them, and returns them so that the token can be revoked. */
export async function releaseAgent(
  file: string,
  isStillUsing: (settingsFile: string) => boolean,
): Promise<AgentCredentials | null> {
  const saved = findCredentials(file);
  if (!saved) return null;
  const usedBy = saved.usedBy?.filter(isStillUsing) ?? [];
  if (usedBy.length > 0) return save(file, { ...saved, usedBy }).then(() => null);
  rmSync(file);
  return saved;
}
