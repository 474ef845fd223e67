import { existsSync } from 'node:fs';
import { credentialsFile, dataFolder } from '@holdpoint/catalogue/data-folder';
import { UnreachableError } from '@holdpoint/client';
import { line } from '@holdpoint/console';
import { readLogin } from '@holdpoint/credentials';
import { serviceStatus } from '@holdpoint/installation/autostart';
import type { Command } from 'commander';
import { agrees, canAsk, CliError, connect, dataOf, outputOf } from '../frame';
import { installAndShow } from './commands';

/** Where the data folder's server does not run, offers to install it as a service. Only someone at a terminal is asked. */
export async function offerService(cli: Command): Promise<void> {
  const { HOLDPOINT_URL, HOLDPOINT_TOKEN } = process.env;
  if (HOLDPOINT_URL || HOLDPOINT_TOKEN || (await readLogin(dataOf(cli)))) return;
  const folder = dataFolder(dataOf(cli));
  if (existsSync(credentialsFile(folder)) && (await answers(cli))) return;

  const installed = await serviceStatus({}).catch(() => undefined);
  if (installed?.system) {
    const env = `HOLDPOINT_URL=${installed.url} HOLDPOINT_TOKEN=$(sudo holdpoint admin token)`;
    throw new CliError(
      'configuration',
      `Holdpoint is the machine's service, so this needs an admin's token. Put this before the command:\n${env}`,
    );
  }
  const output = outputOf(cli);
  // The caller's own attempt to connect says what is wrong.
  if (!canAsk(output) || (installed && installed.data !== folder)) return;
  output.aside(null, [
    line('Holdpoint is not running, and while it is down a gated agent is denied every call.'),
  ]);
  if (!(await agrees('Install it as a service of yours, which starts by itself? [Y/n] ', true)))
    throw new CliError(
      'refused',
      'Nothing was changed. Run `holdpoint up` in another terminal, and this again.',
    );
  await installAndShow({ data: folder }, cli);
  output.aside(null, [line()]);
}

const answers = (cli: Command) =>
  connect(cli)
    .then((client) => client.getMe())
    .then(
      () => true,
      (error: unknown) => !(error instanceof UnreachableError),
    );
