import { faint, good, line, moment } from '@holdpoint/console';
import type { SignIn } from '@holdpoint/contracts';
import { logIn, logOut } from '@holdpoint/credentials';
import { askSecret, openBrowser } from '@holdpoint/terminal';
import type { Command } from 'commander';
import { CliError, dataOf, examples, type Output, outputOf } from '../frame';

export function addLoginCommands(program: Command): void {
  program
    .command('login')
    .description('Sign in to a server as yourself, through the browser or with an invitation')
    .argument('[url]', "The server's address, or an invitation (default: HOLDPOINT_URL, or the last login's)")
    .option('--no-browser', 'Only print the address to open')
    .addHelpText('after', examples('holdpoint login https://holdpoint.example.com'))
    .action(async (typed: string | undefined, { browser }: { browser: boolean }, cli: Command) => {
      const output = outputOf(cli);
      const { me, url, expiresAt } = await logIn(dataOf(cli), typed, (url) => askFor(url, browser, output));
      output.result({ ...me, url, expiresAt }, [
        line(good('Signed in'), ` to ${url} as ${me.name}: ${me.roles.join(', ')}`),
        line(faint('It lasts until '), faint(moment(expiresAt)), faint(', or `holdpoint logout`.')),
      ]);
      if (process.env.HOLDPOINT_TOKEN && !output.json)
        output.aside(null, [line('HOLDPOINT_TOKEN is set, and wins over this login. Unset it.')]);
    });

  program
    .command('logout')
    .description('End what `login` began')
    .action(async (_options, cli: Command) => {
      const url = await logOut(dataOf(cli));
      if (url) outputOf(cli).done({ url }, 'Signed out', ` of ${url}`);
      else outputOf(cli).result({ url }, [line('There is no login to end.')]);
    });
}

/** The code goes from the browser to here, never the other way: a link that someone else sent signs nobody in. */
async function askFor(url: string, opensBrowser: boolean, output: Output): Promise<SignIn> {
  const page = `${url}/login`;
  output.aside({ open: page }, [
    line('Open ', page),
    line(faint('Sign in there, and copy the code that it gives you.')),
  ]);
  if (opensBrowser && process.stdin.isTTY) openBrowser(page);
  const pasted = await askSecret('Paste the code: ');
  if (!pasted) throw new CliError('usage', `No code was given. Get one at ${page}, and run this again.`);
  return pasted.startsWith('hp_') ? { token: pasted } : { code: pasted.split('#').at(-1) };
}
