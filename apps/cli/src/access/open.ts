import { faint, line } from '@holdpoint/console';
import { openBrowser } from '@holdpoint/terminal';
import type { Command } from 'commander';
import { connect, outputOf } from '../frame';

export function addOpenCommand(program: Command): void {
  program
    .command('open')
    .description('Sign in to the web inbox with a one-use link')
    .option('--no-browser', 'Only print the link')
    .action(async ({ browser }: { browser: boolean }, command: Command) => {
      const client = await connect(command);
      const { path, expiresAt } = await client.makeSignInLink();
      const url = client.url + path;
      const output = outputOf(command);
      output.result({ url, expiresAt }, [line(url)]);
      if (!process.stdout.isTTY || output.json) return;
      output.aside(null, [line(faint('It signs you in once, within 15 minutes.'))]);
      if (browser) openBrowser(url);
    });
}
