import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { CliError } from '@holdpoint/contracts/cli-error';
import { attempt, commandOf, type Manager, must, type Plan } from './manager';

const UNIT = 'holdpoint.service';
const USER = 'holdpoint';
/** Not root's own cache, since root runs what is in that. */
const CACHE = 'holdpoint-service';

/** Inside quotes, systemd still reads escapes and specifiers. */
const quoted = (text: string) => `"${text.replace(/[\\"]/g, '\\$&').replaceAll('%', '%%')}"`;
/** In a command's arguments, it reads variables too. */
const commandLine = ([program = '', ...args]: string[]) =>
  [quoted(program), ...args.map((each) => quoted(each.split('$').join('$$')))].join(' ');

const ownUser = ({ folder }: Plan) => [
  `User=${USER}`,
  'StateDirectory=holdpoint',
  'StateDirectoryMode=0700',
  `CacheDirectory=${CACHE}`,
  `Environment=XDG_CACHE_HOME=/var/cache/${CACHE}`,
  '# `sudo holdpoint admin` and editors leave files that only root can read.',
  `ExecStartPre=+/bin/chown -RhP ${USER}: ${folder}`,
  'NoNewPrivileges=yes',
  'PrivateDevices=yes',
  'PrivateTmp=yes',
  'ProtectHome=yes',
  'ProtectSystem=strict',
];

export function systemd(isSystem: boolean): Manager {
  const scope = isSystem ? [] : ['--user'];
  const systemctl = (...args: string[]) => must('systemctl', ...scope, ...args);
  const { XDG_CONFIG_HOME: config = '' } = process.env;
  const units = join(isAbsolute(config) ? config : join(homedir(), '.config'), 'systemd/user');
  return {
    name: 'systemd',
    file: join(isSystem ? '/etc/systemd/system' : units, UNIT),
    user: isSystem ? USER : undefined,
    logs: () => `${isSystem ? 'sudo journalctl' : 'journalctl --user'} -eu holdpoint`,

    render: (plan, env, note) =>
      [
        `# ${note}`,
        '[Unit]',
        'Description=Holdpoint',
        ...(isSystem ? ['After=network.target'] : []),
        '# While it is down every gated call is denied, so it is never given up on.',
        'StartLimitIntervalSec=0',
        '',
        '[Service]',
        'Type=exec',
        `ExecStart=${commandLine(commandOf(plan))}`,
        ...Object.entries(env).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
        'Restart=always',
        'RestartSec=2',
        '# It stops its own database and broker, last.',
        'KillMode=mixed',
        'SyslogIdentifier=holdpoint',
        'UMask=0077',
        ...(isSystem ? ownUser(plan) : []),
        '',
        '[Install]',
        `WantedBy=${isSystem ? 'multi-user' : 'default'}.target`,
        '',
      ].join('\n'),

    check() {
      try {
        systemctl('show-environment');
      } catch (error) {
        const remedy = isSystem
          ? 'Have whatever starts programs here run `holdpoint up`'
          : 'Log in as this user, without su, or use `sudo holdpoint service install --system`. Without systemd, run `holdpoint up`';
        throw new CliError(
          'configuration',
          `systemd does not answer. ${remedy}.\n${(error as Error).message}`,
        );
      }
    },

    prepare(folder) {
      const account = ['--home-dir', folder, '--no-create-home', '--shell', '/usr/sbin/nologin'];
      const uid = isSystem ? attempt('id', '-u', USER)?.trim() : null;
      if (uid === undefined) must('/usr/sbin/useradd', '--system', '--user-group', ...account, USER);
      if (uid && uid === process.env.SUDO_UID)
        throw new CliError(
          'conflict',
          `You are the user ${USER}, so the service would keep nothing from your agents. Run them as another user.`,
        );
      return Promise.resolve();
    },

    start() {
      systemctl('daemon-reload');
      systemctl('enable', UNIT);
      systemctl('restart', UNIT);
      const lingers = isSystem || attempt('loginctl', '--no-ask-password', 'enable-linger') !== undefined;
      return Promise.resolve(
        lingers
          ? undefined
          : 'It runs only while you are logged in. To start it at boot: sudo loginctl enable-linger "$USER"',
      );
    },

    stop: () => Promise.resolve(void systemctl('disable', '--now', UNIT)),
    forget: () => void systemctl('daemon-reload'),

    state() {
      const state =
        attempt('systemctl', ...scope, 'show', '--property=SubState', '--value', UNIT)?.trim() ?? '';
      if (/^(auto-restart|failed)/.test(state)) return 'failing';
      return /^(start|running)/.test(state) ? 'running' : 'stopped';
    },
  };
}
