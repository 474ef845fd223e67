import { existsSync, fstatSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { credentialsFile, defaultDataFolder } from '@holdpoint/catalogue/data-folder';
import { Holdpoint } from '@holdpoint/client';
import { code, faint, good, type Line, line, shellWords, strong, warning } from '@holdpoint/console';
import type { Started } from '@holdpoint/installation';
import type { Output } from '../frame';

const BIN = resolve(__dirname, '../../../../../bin');

export async function showBanner(
  output: Output,
  { url, folder, adminToken, servers }: Started,
): Promise<void> {
  const credentials = adminToken ? credentialsFile(folder) : null;
  const signIn = adminToken && !writesToJournal() ? await signInLink(url, adminToken) : null;
  const [postgres, nats, limits] = [
    servers.postgres.description,
    servers.nats.description,
    limitsOf(servers),
  ];
  output.result({ url, signIn, data: folder, credentials, postgres, nats, limits }, [
    line(good('Holdpoint is ready'), ' at ', strong(url)),
    line(),
    ...[postgres, nats, `Data in ${folder}`].map((fact) => line('  ', faint(fact))),
    line(),
    ...(limits.length > 0 ? [...limits.map((limit) => line(warning(limit))), line()] : []),
    ...(signIn
      ? [
          line('Open the inbox: ', strong(signIn)),
          line(faint('The link works once. `holdpoint open` makes another.')),
          line(),
        ]
      : []),
    ...(credentials ? firstSteps(folder) : noCredentials(folder)),
    line(),
    line(faint('Ctrl-C stops it.')),
  ]);
}

const limitsOf = ({ natsUrl }: Started['servers']) =>
  natsUrl ? [] : ['The embedded bus serves this process alone: no replicas, and no runners over NATS.'];

/** Administrators read it without sudo, and so do their agents. The variable alone may have been inherited. */
function writesToJournal(): boolean {
  const { dev, ino } = fstatSync(1);
  return process.env.JOURNAL_STREAM === `${dev}:${ino}`;
}

/** Null where the file's token has been revoked. */
async function signInLink(url: string, token: string): Promise<string | null> {
  try {
    return url + (await new Holdpoint({ url, token }).makeSignInLink()).path;
  } catch {
    return null;
  }
}

/** A command to type next. */
export const step = (command: string, why: string): Line => line('  ', code(command), faint(`  # ${why}`));

function firstSteps(folder: string): Line[] {
  const setUp = [
    !isOnPath() && `export PATH=${shellWords([BIN])}:"$PATH"`,
    folder !== defaultDataFolder() && `export HOLDPOINT_DATA=${shellWords([folder])}`,
  ].flatMap((command) => (command ? [line('  ', code(command))] : []));
  return [
    line('Try it in another terminal:'),
    line(),
    ...setUp,
    step('holdpoint run -- echo hello &', 'asks, and waits for a person'),
    step('holdpoint follow', 'shows the gate; type yes'),
  ];
}

const noCredentials = (folder: string) => [
  line(
    warning(`${credentialsFile(folder)} is missing or unreadable,`),
    ' so the CLI needs HOLDPOINT_URL and HOLDPOINT_TOKEN.',
  ),
  line('For a new admin token, run: ', code(`holdpoint admin token --data ${shellWords([folder])}`)),
];

/** npx puts the command on this process's PATH alone, so its folders do not count. */
const isOnPath = () =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .some((folder) => !folder.includes('node_modules') && existsSync(join(folder, 'holdpoint')));
