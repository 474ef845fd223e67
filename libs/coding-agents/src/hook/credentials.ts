import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { credentialsFile, defaultDataFolder } from '@holdpoint/catalogue/data-folder';
import type { HookOptions } from './options';

/** What `setup` writes. The data folder's credentials.json has the first two as well. */
export interface AgentCredentials {
  url: string;
  agentToken: string;
  tokenId?: string;
  /** The settings files whose hooks use it. */
  usedBy?: string[];
}

/** Under `.holdpoint`, so that inspection holds any call of the agent's that reaches for it. */
export const ownFolder = (codingAgent: string): string => join(homedir(), '.holdpoint', codingAgent);
export const credentialsFileOf = (codingAgent: string, agent: string): string =>
  join(ownFolder(codingAgent), `${agent}.json`);

/** For an error's remedy. */
export const setupCommand = (words: string): string => `\`holdpoint setup ${words}\``;

/** The credentials, or why the file gives none. */
function parse(file: string): AgentCredentials | string {
  try {
    const text = readFileSync(file, 'utf8').trim();
    const { url, agentToken, tokenId, usedBy } = JSON.parse(text) as AgentCredentials;
    if (typeof url === 'string' && typeof agentToken === 'string')
      return { url, agentToken, tokenId, usedBy };
    return 'has no "url" and "agentToken"';
  } catch (error) {
    // The parser's own message would quote the file.
    const { code } = error as NodeJS.ErrnoException;
    return code === 'ENOENT' ? 'does not exist' : code ? `cannot be read (${code})` : 'is not JSON';
  }
}

export function findCredentials(file: string): AgentCredentials | undefined {
  const found = parse(file);
  return typeof found === 'string' ? undefined : found;
}

export function readCredentials(codingAgent: string, file: string): AgentCredentials {
  const found = parse(file);
  if (typeof found !== 'string') return found;
  throw new Error(`The hook has no credentials: ${file} ${found}. Run ${setupCommand(codingAgent)}.`);
}

/** A named file wins over the environment, where the user's own shell may have left a person's token. */
export function agentCredentials(codingAgent: string, options: HookOptions): { url?: string; token: string } {
  const { HOLDPOINT_URL: url, HOLDPOINT_TOKEN: token, HOLDPOINT_DATA } = process.env;
  if (options.credentials !== undefined) {
    const named = readCredentials(codingAgent, options.credentials);
    return { url: named.url, token: named.agentToken };
  }
  const folder = options.data || HOLDPOINT_DATA;
  if (token && url) return { url, token };

  const file = credentialsFile(folder || defaultDataFolder());
  // An agent that has a token of its own is often, and rightly, unable to read the default folder.
  if (token && !folder) return { url: findCredentials(file)?.url, token };
  const saved = readCredentials(codingAgent, file);
  if (url && url.replace(/\/$/, '') !== saved.url) {
    throw new Error(`HOLDPOINT_URL is not the server that ${file} is for. Set HOLDPOINT_TOKEN too.`);
  }
  return { url: saved.url, token: token || saved.agentToken };
}
