// `holdpoint service`: has systemd or launchd run `holdpoint up`.
import { existsSync, realpathSync } from 'node:fs';
import { chmod, mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { DEFAULT_PORT, defaultDataFolder } from '@holdpoint/catalogue/data-folder';
import { CliError } from '@holdpoint/contracts/cli-error';
import { lockDataFolder } from '@holdpoint/launcher';
import { misconfigured } from '../failure';
import { checkedAddress, urlOf } from '../run/address';
import { savedSettings, settingNamesIn, settingsFile } from '../saved-settings';
import { launchd } from './launchd';
import type { Manager, Plan } from './manager';
import { checkOutOfReach } from './out-of-reach';
import { installedPlan, lastPortOf, noteOf, searchPaths } from './plan';
import { systemd } from './systemd';

const PROGRAM = resolve(__dirname, '../../../../../bin/holdpoint.js');
const SYSTEM_FOLDER = '/var/lib/holdpoint';
/** The first start may download Postgres. */
const START_MINUTES = 10;

export interface InstallOptions {
  system?: boolean;
  data?: string;
  host?: string;
  port?: number;
  embedded?: boolean;
}

function managerFor(isSystem = false): Manager {
  if (process.platform === 'linux') return systemd(isSystem);
  if (process.platform === 'darwin') return launchd(isSystem);
  throw new CliError(
    'usage',
    'This needs systemd or launchd. Have whatever starts programs here run `holdpoint up`.',
  );
}

function checkUser(system: boolean | undefined, verb: string): void {
  const isRoot = process.getuid?.() === 0;
  if (system && !isRoot)
    throw new CliError('refused', `This needs root: sudo holdpoint service ${verb} --system`);
  if (!system && isRoot && process.env.SUDO_USER)
    throw new CliError(
      'usage',
      "Leave out sudo for a service of your own, or add --system for the machine's.",
    );
}

/** What is not given stays as it was installed, so that after an upgrade the bare command is enough. */
function planFor({ system, data, host, port, embedded }: InstallOptions, before: Plan | undefined): Plan {
  const named = data || process.env.HOLDPOINT_DATA;
  if (system && named && resolve(named) !== SYSTEM_FOLDER)
    throw new CliError(
      'usage',
      `With --system the data folder is ${SYSTEM_FOLDER}. Leave out --data and HOLDPOINT_DATA.`,
    );
  const folder = system ? SYSTEM_FOLDER : resolve(named || (before?.folder ?? defaultDataFolder()));
  // On a Mac, Postgres and NATS come from Homebrew, whose files are the user's.
  const mustEmbed = Boolean(system) && process.platform === 'darwin';
  return {
    node: process.execPath,
    program: realpathSync(PROGRAM),
    folder,
    host: host ?? before?.host ?? '127.0.0.1',
    port: port ?? before?.port ?? lastPortOf(folder) ?? DEFAULT_PORT,
    embedded: mustEmbed || (embedded ?? (before?.folder === folder && before.embedded)),
  };
}

/** Resolves once the server is ready. All that can be foreseen is refused before anything is changed. */
export async function installService(options: InstallOptions, progress: (text: string) => void) {
  checkUser(options.system, 'install');
  const manager = managerFor(options.system);
  const before = installedPlan(manager);
  const plan = planFor(options, before);
  const env = options.system ? {} : searchPaths();
  if (/\p{Cc}/u.test(Object.values({ ...plan, ...env }).join()))
    throw new CliError(
      'invalid',
      'A path has a line break or another control character. Choose one without.',
    );
  if (options.system) checkOutOfReach(plan);
  manager.check();
  const saved = savedSettings(plan.folder, {});
  // What the service itself holds is no obstacle.
  const running = manager.state() === 'running' ? before : undefined;
  if (running?.folder !== plan.folder && existsSync(plan.folder)) await checkUnlocked(plan.folder);
  if (running?.port !== plan.port) plan.port = (await checkedAddress(plan.host, plan.port)).port;

  await manager.prepare(plan.folder);
  await mkdir(dirname(manager.file), { recursive: true });
  await writeFile(manager.file, manager.render(plan, env, noteOf(plan)));
  await chmod(manager.file, 0o644);
  const caution = await manager.start();
  progress('Waiting for it to start. The first time, that may include a download.');
  await untilReady(manager, plan);
  const leftOut = settingNamesIn(process.env).filter((name) => saved[name] !== process.env[name]);
  return { ...describe(manager, plan), caution, leftOut };
}

const checkUnlocked = (folder: string) =>
  lockDataFolder(folder, 'command').then(
    (lock) => lock.release(),
    (error: Error) => Promise.reject(misconfigured(error)),
  );

async function untilReady(manager: Manager, plan: Plan): Promise<void> {
  const untilMs = Date.now() + START_MINUTES * 60_000;
  while (!(await isReady(plan))) {
    const hasFailed = manager.state() === 'failing';
    if (hasFailed || Date.now() > untilMs) {
      const what = hasFailed ? 'exits as it starts' : `is not ready after ${START_MINUTES} minutes`;
      const remedy = `It is tried again until you uninstall it. To see why: ${manager.logs(plan.folder)}`;
      throw new CliError('unavailable', `The service is installed, but Holdpoint ${what}. ${remedy}`);
    }
    await delay(500);
  }
}

const isReady = ({ host, port }: Plan) =>
  fetch(`${urlOf(host, port)}/readyz`, { signal: AbortSignal.timeout(3000) }).then(
    ({ ok }) => ok,
    () => false,
  );

const describe = (manager: Manager, { host, port, folder }: Plan) => ({
  manager: manager.name,
  file: manager.file,
  user: manager.user ?? null,
  url: urlOf(host, port),
  data: folder,
  settings: settingsFile(folder),
  logs: manager.logs(folder),
});

/** This user's service, or else the system's. Nothing if neither is installed. */
export async function serviceStatus({ system }: InstallOptions) {
  for (const isSystem of system ? [true] : [false, true]) {
    const manager = managerFor(isSystem);
    const plan = installedPlan(manager);
    if (!plan) continue;
    const state = manager.state();
    const missing = [plan.node, plan.program].filter((path) => !existsSync(path));
    return { ...describe(manager, plan), system: isSystem, state, isReady: await isReady(plan), missing };
  }
  return undefined;
}

/** The data folder and the user stay. Nothing if it was not installed. */
export async function uninstallService({ system }: InstallOptions) {
  checkUser(system, 'uninstall');
  const manager = managerFor(system);
  const plan = installedPlan(manager);
  if (!plan && !system && existsSync(managerFor(true).file))
    throw new CliError('usage', "The service is the machine's: sudo holdpoint service uninstall --system");
  if (!plan) return undefined;
  await manager.stop();
  await rm(manager.file);
  manager.forget();
  return describe(manager, plan);
}
