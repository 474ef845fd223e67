import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defaultDataFolder } from '@holdpoint/catalogue/data-folder';
import type { HookOptions } from './options';

/** What `setup` writes. The data folder's credentials.json has the first two as well. */
export interface AgentCredentials {
  url: string;
  agentToken: string;
  tokenId?: string;
  /** The settings files whose hooks use it. */
  usedBy?: string[];
}

export function readCredentials(file: string): AgentCredentials {
  let why = 'has no "url" and "agentToken"';
  try {
    const { url, agentToken, tokenId, usedBy } = JSON.parse(
      readFileSync(file, 'utf8').trim(),
    ) as AgentCredentials;
    if (typeof url === 'string' && typeof agentToken === 'string')
      return { url, agentToken, tokenId, usedBy };
  } catch (error) {
    // The parser's own message would quote the file.
    const { code } = error as NodeJS.ErrnoException;
    why = code === 'ENOENT' ? 'does not exist' : code ? `cannot be read (${code})` : 'is not JSON';
  }
  throw new Error(`The hook has no credentials: ${file} ${why}. Run \`holdpoint setup claude-code\`.`);
}

/** A named file wins over the environment, where the user's own shell may have left a person's token. */
export function agentCredentials(options: HookOptions): { url?: string; token: string } {
  const { HOLDPOINT_URL: url, HOLDPOINT_TOKEN: token, HOLDPOINT_DATA } = process.env;
  if (options.credentials !== undefined) return from(options.credentials);
  const folder = options.data || HOLDPOINT_DATA;
  if (token && url) return { url, token };

  const file = join(folder || defaultDataFolder(), 'credentials.json');
  // An agent that has a token of its own is often, and rightly, unable to read the default folder.
  if (token && !folder) return { url: urlIn(file), token };
  const saved = from(file);
  if (url && url.replace(/\/$/, '') !== saved.url) {
    throw new Error(`HOLDPOINT_URL is not the server that ${file} is for. Set HOLDPOINT_TOKEN too.`);
  }
  return { url: saved.url, token: token || saved.token };
}

function from(file: string): { url: string; token: string } {
  const { url, agentToken } = readCredentials(file);
  return { url, token: agentToken };
}

function urlIn(file: string): string | undefined {
  try {
    return readCredentials(file).url;
  } catch {
    return undefined;
  }
}
