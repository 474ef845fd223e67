import { chmod, mkdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { shellWords } from '@holdpoint/console';
import { CliError } from '@holdpoint/contracts/cli-error';
import { attempt, commandOf, type Manager, must } from './manager';

const LABEL = 'local.holdpoint';
const USER = '_holdpoint';
const STOP_SECONDS = 90;
/** macOS hides accounts under 500, and takes its own from the bottom. */
const IDS = Array.from({ length: 100 }, (_, index) => 499 - index);

const logFile = (folder: string) => join(folder, 'service.log');
const string = (text: string) =>
  `<string>${text.replace(/[&<>]/g, (each) => `&#${each.charCodeAt(0)};`)}</string>`;
const dict = (entries: Record<string, string | false>, indent: string) =>
  Object.entries(entries)
    .map(([key, value]) => (value ? `${indent}  <key>${key}</key>${value}\n` : ''))
    .join('')
    .replace(/^/, '<dict>\n') + `${indent}</dict>`;

export function launchd(isSystem: boolean): Manager {
  const domain = isSystem ? 'system' : `gui/${process.getuid!()}`;
  const service = `${domain}/${LABEL}`;
  const file = join(
    isSystem ? '/Library/LaunchDaemons' : join(homedir(), 'Library/LaunchAgents'),
    `${LABEL}.plist`,
  );
  const printed = () => attempt('launchctl', 'print', service);

  /** `bootout` may return while the program is still stopping, and until then it cannot be loaded again. */
  async function stop(): Promise<void> {
    attempt('launchctl', 'bootout', service);
    for (const untilMs = Date.now() + (STOP_SECONDS + 5) * 1000; printed() !== undefined; await delay(200))
      if (Date.now() > untilMs)
        throw new CliError('tryAgain', `launchd has not stopped ${service}. Try again.`);
  }

  return {
    name: 'launchd',
    file,
    user: isSystem ? USER : undefined,
    logs: (folder) => shellWords([...(isSystem ? ['sudo'] : []), 'tail', logFile(folder)]),

    render(plan, env, note) {
      const variables = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, string(value)]));
      const body = {
        Label: string(LABEL),
        ProgramArguments: `<array>${commandOf(plan)
          .map((word) => `\n    ${string(word)}`)
          .join('')}\n  </array>`,
        EnvironmentVariables: dict(variables, '  '),
        UserName: isSystem && string(USER),
        GroupName: isSystem && string(USER),
        RunAtLoad: '<true/>',
        KeepAlive: '<true/>',
        // Otherwise macOS throttles it as background work, and every tool call waits on it.
        ProcessType: string('Interactive'),
        ExitTimeOut: `<integer>${STOP_SECONDS}</integer>`,
        Umask: `<integer>${0o077}</integer>`,
        StandardOutPath: string(logFile(plan.folder)),
        StandardErrorPath: string(logFile(plan.folder)),
      };
      return `<?xml version="1.0" encoding="UTF-8"?>\n<!-- ${note} -->\n<plist version="1.0">\n${dict(body, '')}\n</plist>\n`;
    },

    check() {
      if (attempt('launchctl', 'print-disabled', domain) !== undefined) return;
      const remedy = 'Log in at the screen, or use `sudo holdpoint service install --system`';
      throw new CliError('configuration', `launchd has no session ${domain}. ${remedy}.`);
    },

    async prepare(folder) {
      // launchd opens the log before the program can make its folder.
      await mkdir(folder, { recursive: true, mode: 0o700 });
      if (!isSystem) return;
      if (attempt('id', '-u', USER) === undefined) addUser(folder);
      must('chown', '-RhP', `${USER}:${USER}`, folder);
      await chmod(folder, 0o700);
    },

    async start() {
      await stop();
      must('launchctl', 'enable', service);
      must('launchctl', 'bootstrap', domain, file);
      return isSystem ? undefined : 'It starts when you log in.';
    },

    stop,
    forget: () => undefined,

    state() {
      const text = printed() ?? '';
      if (/^\s*state = running$/m.test(text)) return 'running';
      return /^\s*last exit code = [1-9]/m.test(text) ? 'failing' : 'stopped';
    },
  };
}

function addUser(home: string): void {
  const dscl = (...args: string[]) => must('dscl', '.', ...args);
  const taken = `${dscl('-list', '/Users', 'UniqueID')}\n${dscl('-list', '/Groups', 'PrimaryGroupID')}`.split(
    /\s+/,
  );
  const id = IDS.map(String).find((each) => !taken.includes(each));
  if (!id)
    throw new CliError(
      'conflict',
      `No id from 400 to 499 is free. Make the user and group ${USER} yourself.`,
    );
  dscl('-create', `/Groups/${USER}`, 'PrimaryGroupID', id);
  // Its id comes last, so that a user who is half made is made again.
  const account = {
    UserShell: '/usr/bin/false',
    NFSHomeDirectory: home,
    Password: '*',
    PrimaryGroupID: id,
    UniqueID: id,
  };
  for (const [key, value] of Object.entries(account)) dscl('-create', `/Users/${USER}`, key, value);
}
