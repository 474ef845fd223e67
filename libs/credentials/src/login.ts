import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Holdpoint } from '@holdpoint/client';
import type { Login, SignIn, SignInOptions } from '@holdpoint/contracts';
import { CliError } from '@holdpoint/contracts/cli-error';
import { isLoopback } from '@holdpoint/contracts/loopback';
import { loginFile, readLogin, type SavedLogin } from './login-file';

/** The routes that begin and end a login. The first two need no token. */
class LoginClient extends Holdpoint {
  constructor(url: string, token = 'none') {
    super({ url, token, headers: { 'holdpoint-surface': 'cli' } });
  }

  options(): Promise<SignInOptions> {
    return this.transport.send('GET /v1/sign-in-options');
  }

  logIn(body: SignIn): Promise<Login> {
    return this.transport.send('POST /v1/logins', { body });
  }

  logOut(): Promise<void> {
    return this.transport.send('DELETE /v1/session');
  }
}

/** `ask` gets a code or a token from the person, where the address was no invitation. */
export async function logIn(
  data: string | undefined,
  typed: string | undefined,
  ask: (url: string) => Promise<SignIn>,
): Promise<Login & { url: string }> {
  const file = loginFile(data);
  const last = await readLogin(data).catch(() => undefined);
  const { url, code } = addressIn(typed ?? (process.env.HOLDPOINT_URL || last?.url));
  const client = new LoginClient(url);
  const { makePrivateFolder, writePrivateFile } = await import('@holdpoint/launcher');
  // Before a code that works once is spent.
  await makePrivateFolder(dirname(file));
  // A wrong address fails now, and not after the trip to the browser.
  if (!code) await client.options();

  const login = await client.logIn(code ? { code } : await ask(url));
  await writePrivateFile(
    file,
    `${JSON.stringify({ url, token: login.token } satisfies SavedLogin, null, 2)}\n`,
  );
  if (last) await end(last);
  return { ...login, url };
}

/** Gives the server's address, or null where there was no login. */
export async function logOut(data?: string): Promise<string | null> {
  const login = await readLogin(data);
  if (!login) return null;
  const isEnded = await end(login);
  await rm(loginFile(data));
  if (isEnded) return login.url;
  throw new CliError(
    'unavailable',
    `The login is deleted here, but ${login.url} could not be told. A copy of it would work until it runs out.`,
  );
}

async function end({ url, token }: SavedLogin): Promise<boolean> {
  try {
    await new LoginClient(url, token).logOut();
    return true;
  } catch {
    return false;
  }
}

/** People paste the address of whichever page they are on. What was typed is not repeated: it may be a secret. */
export function addressIn(typed = ''): { url: string; code?: string } {
  const isLocal = URL.canParse(`http://${typed}`) && isLoopback(new URL(`http://${typed}`).hostname);
  const text = typed.includes('://') ? typed : `${isLocal ? 'http' : 'https'}://${typed}`;
  // A code or a token alone must not be looked up as a host's name.
  const isAddress = (isLocal || /[.:]/.test(typed)) && /^https?:/i.test(text) && URL.canParse(text);
  if (!isAddress)
    throw new CliError(
      'usage',
      "Give the server's address, as in `holdpoint login https://holdpoint.example.com`.",
    );
  const { origin, pathname, hash } = new URL(text);
  return { url: origin, code: ['/invitation', '/sign-in'].includes(pathname) ? hash.slice(1) : undefined };
}
