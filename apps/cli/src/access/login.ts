import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Holdpoint } from '@holdpoint/client';
import { faint, good, line, moment } from '@holdpoint/console';
import type { Login, SignIn, SignInOptions } from '@holdpoint/contracts';
import type { Command } from 'commander';
import { askSecret } from '../coding-agents/secret-prompt';
import { CliError, examples, loginFile, type Output, outputOf, readLogin, type SavedLogin } from '../frame';
import { openBrowser } from './open';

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

export function addLoginCommands(program: Command): void {
  program
    .command('login')
    .description('Sign in to a server as yourself, through the browser or with an invitation')
    .argument('[url]', "The server's address, or an invitation (default: HOLDPOINT_URL, or the last login's)")
    .option('--no-browser', 'Only print the address to open')
    .addHelpText('after', examples('holdpoint login https://holdpoint.example.com'))
    .action(async (typed: string | undefined, { browser }: { browser: boolean }, cli: Command) => {
      const [output, file] = [outputOf(cli), loginFile(cli)];
      const last = await readLogin(cli).catch(() => undefined);
      const { url, code } = addressIn(typed ?? (process.env.HOLDPOINT_URL || last?.url));
      const client = new LoginClient(url);
      const { makePrivateFolder, writePrivateFile } = await import('@holdpoint/launcher');
      // Before a code that works once is spent.
      await makePrivateFolder(dirname(file));

      const { me, token, expiresAt } = await client.logIn(
        code ? { code } : await askFor(client, browser, output),
      );
      await writePrivateFile(
        file,
        `${JSON.stringify({ url: client.url, token } satisfies SavedLogin, null, 2)}\n`,
      );
      if (last) await end(last);
      output.result({ ...me, url: client.url, expiresAt }, [
        line(good('Signed in'), ` to ${client.url} as ${me.name}: ${me.roles.join(', ')}`),
        line(faint('It lasts until '), faint(moment(expiresAt)), faint(', or `holdpoint logout`.')),
      ]);
      if (process.env.HOLDPOINT_TOKEN && !output.json)
        output.aside(null, [line('HOLDPOINT_TOKEN is set, and wins over this login. Unset it.')]);
    });

  program
    .command('logout')
    .description('End what `login` began')
    .action(async (_options, cli: Command) => {
      const [output, login] = [outputOf(cli), await readLogin(cli)];
      if (!login) return output.result({ url: null }, [line('There is no login to end.')]);
      const isEnded = await end(login);
      await rm(loginFile(cli));
      if (!isEnded)
        throw new CliError(
          'unavailable',
          `The login is deleted here, but ${login.url} could not be told. A copy of it would work until it runs out.`,
        );
      output.done({ url: login.url }, 'Signed out', ` of ${login.url}`);
    });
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
function addressIn(typed = ''): { url: string; code?: string } {
  const isLoopback = /^(localhost|127\.|\[::1\])/.test(typed);
  const text = typed.includes('://') ? typed : `${isLoopback ? 'http' : 'https'}://${typed}`;
  // A code or a token alone must not be looked up as a host's name.
  const isAddress = (isLoopback || /[.:]/.test(typed)) && /^https?:/i.test(text) && URL.canParse(text);
  if (!isAddress)
    throw new CliError(
      'usage',
      "Give the server's address, as in `holdpoint login https://holdpoint.example.com`.",
    );
  const { origin, pathname, hash } = new URL(text);
  return { url: origin, code: ['/invitation', '/sign-in'].includes(pathname) ? hash.slice(1) : undefined };
}

/** The code goes from the browser to here, never the other way: a link that someone else sent signs nobody in. */
async function askFor(client: LoginClient, opensBrowser: boolean, output: Output): Promise<SignIn> {
  // A wrong address fails now, and not after the trip to the browser.
  await client.options();
  const page = `${client.url}/login`;
  output.aside({ open: page }, [
    line('Open ', page),
    line(faint('Sign in there, and copy the code that it gives you.')),
  ]);
  if (opensBrowser && process.stdin.isTTY) openBrowser(page);
  const pasted = await askSecret('Paste the code: ');
  if (!pasted) throw new CliError('usage', `No code was given. Get one at ${page}, and run this again.`);
  return pasted.startsWith('hp_') ? { token: pasted } : { code: pasted.split('#').at(-1) };
}
