import { readFile } from 'node:fs/promises';
import { credentialsFile, defaultDataFolder } from '@holdpoint/catalogue/data-folder';
import { Holdpoint } from '@holdpoint/client';
import { CliError } from '@holdpoint/contracts/cli-error';
import { readLogin } from './login-file';

export type TokenName = 'adminToken' | 'agentToken';
type Credentials = Record<'url' | TokenName, string>;

/** A client for HOLDPOINT_URL and HOLDPOINT_TOKEN, with the data folder's login or credentials.json for what they leave out. */
export async function connect(data: string | undefined, tokenName: TokenName): Promise<Holdpoint> {
  const headers = { 'holdpoint-surface': 'cli' };
  const { HOLDPOINT_URL: url, HOLDPOINT_TOKEN: token, HOLDPOINT_DATA } = process.env;
  if (url && token) return new Holdpoint({ url, token, headers });

  const named = data || HOLDPOINT_DATA;
  const file = credentialsFile(named || defaultDataFolder());
  // An agent that has a token of its own is often, and rightly, unable to read the default folder.
  if (token) {
    const found = await (named ? read(file) : read(file).catch(() => null));
    return new Holdpoint({ url: found?.url, token, headers });
  }

  // A person's login never asks in an agent's place.
  const login = tokenName === 'adminToken' ? await readLogin(data) : undefined;
  if (login && (!url || url.replace(/\/$/, '') === login.url)) return new Holdpoint({ ...login, headers });

  const credentials = await read(file, tokenName);
  const client = new Holdpoint({ url: credentials.url, token: credentials[tokenName], headers });
  if (url && url.replace(/\/$/, '') !== client.url) {
    throw new CliError(
      'configuration',
      `HOLDPOINT_URL is not the server that ${file} is for (${client.url}), so that file's token was not sent. Set HOLDPOINT_TOKEN too, or unset HOLDPOINT_URL.`,
    );
  }
  return client;
}

async function read(file: string, wanted?: TokenName): Promise<Credentials> {
  const login =
    wanted === 'adminToken' ? ' To use a server elsewhere as yourself, run `holdpoint login URL`.' : '';
  const unusable = (why: string) =>
    new CliError(
      'configuration',
      `No credentials: ${file} ${why}. Start Holdpoint with \`holdpoint up\` or \`holdpoint service install\`, name its folder with --data, or set HOLDPOINT_URL and HOLDPOINT_TOKEN.${login}`,
    );
  let credentials: Partial<Credentials> | null;
  try {
    credentials = JSON.parse((await readFile(file, 'utf8')).trim()) as Partial<Credentials> | null;
  } catch (error) {
    // The parser's own message would quote the file.
    const { code } = error as NodeJS.ErrnoException;
    throw unusable(code === 'ENOENT' ? 'does not exist' : code ? `cannot be read (${code})` : 'is not JSON');
  }
  for (const name of ['url', 'adminToken', 'agentToken'] as const) {
    if (typeof credentials?.[name] !== 'string') throw unusable(`has no "${name}"`);
  }
  return credentials as Credentials;
}
