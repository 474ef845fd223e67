import { join, resolve } from 'node:path';
import { runnerNames } from '@holdpoint/contracts';
import { z } from 'zod';
import { Child } from '../child/child';
import { LogFile } from '../child/log-file';
import { endOrphan, markerOf } from '../child/orphan';
import { answerAt } from '../child/probe';
import { makePrivateFolder, writePrivateFile } from '../files';
import { LOOPBACK, readSaved, savedAccess, SERVICE_USER, startOnFreePort } from '../private-server';
import type { Access, ChildServer, ServerOptions } from '../private-server';
import { checkRunnerUser, type RunnerUserChange } from './accounts';
import { natsBinary } from './binary';
import { brokerConfig, type Broker } from './config';
import { hasJetStream } from './health';

/** After a crash the broker checks its whole store. */
const START_TIMEOUT_MS = 5 * 60_000;
const RELOAD_TIMEOUT_MS = 30_000;
/** One that has run out of room may never stop. Its store is only a copy of the log. */
const STOP_WITHIN_MS = 5000;

export interface PrivateNats extends ChildServer {
  /** JetStream's files. */
  storeFolder: string;
  /**
   * Adds, replaces or removes the user of an agent's runners, for good. Resolves once the broker enforces
   * the change, with the URL for that user (after a removal, the broker's bare address).
   */
  setRunnerUser: (change: RunnerUserChange) => Promise<{ url: string }>;
}

const SavedRunners = z.array(z.object({ workspace: z.string(), agent: z.string(), password: z.string() }));

function filesIn(folder: string) {
  const home = resolve(folder, 'nats');
  return {
    home,
    store: join(home, 'store'),
    config: join(home, 'nats.conf'),
    runners: join(home, 'runners.json'),
    log: join(home, 'nats.log'),
    pid: join(home, 'nats.pid'),
  };
}
type Files = ReturnType<typeof filesIn>;

const urlOf = (user: string, { port, password }: Access) =>
  `nats://${user}:${encodeURIComponent(password)}@${LOOPBACK}:${port}`;
const savedRunners = (files: Files) => readSaved(files.runners, SavedRunners) ?? [];

export function savedNatsUrl(folder: string): string | undefined {
  const access = savedAccess(filesIn(folder).home);
  return access && urlOf(SERVICE_USER, access);
}

/** Runs a private NATS server with JetStream as a child, with its files under `folder`/nats. */
export async function startNats({ folder, progress, url }: ServerOptions): Promise<PrivateNats> {
  const files = filesIn(folder);
  await makePrivateFolder(files.home);
  const binary = await natsBinary(progress);
  const marker = markerOf(files.home);
  await endOrphan(files.pid, marker);

  return startOnFreePort(files.home, url, async (access) => {
    const broker = { ...access, name: marker, storeFolder: files.store };
    await writePrivateFile(files.config, brokerConfig(broker, savedRunners(files)));
    const log = LogFile.rotated(files.log);
    const args = ['--config', files.config, '--pid', files.pid, '--name', marker];
    const child = new Child({ name: 'NATS', binary, args, log, stopWithinMs: STOP_WITHIN_MS });
    // It listens only once its store is open, and greets with its name.
    const greets = async (signal?: AbortSignal) =>
      (await answerAt({ host: LOOPBACK, port: access.port }, '', signal)).includes(`"${marker}"`);
    await child.started(greets, START_TIMEOUT_MS);

    // One change at a time, so that each "Reloaded" in the log answers a known signal.
    let changes: Promise<unknown> = Promise.resolve();
    return {
      url: urlOf(SERVICE_USER, access),
      description: `NATS ${binary.version} with JetStream, private, on ${LOOPBACK}:${access.port}`,
      storeFolder: files.store,
      child,
      isWorking: async (signal) => (await greets(signal)) && hasJetStream(access),
      setRunnerUser(change) {
        const applied = changes.then(() => applyChange(change, child, files, broker));
        changes = applied.catch(() => undefined);
        return applied;
      },
      stop: () => changes.then(() => child.stop()),
    };
  });
}

async function applyChange(change: RunnerUserChange, child: Child, files: Files, broker: Broker) {
  checkRunnerUser(change);
  const { workspace, agent, password } = change;
  const before = savedRunners(files);
  const runners = before.filter((each) => each.workspace !== workspace || each.agent !== agent);
  if (password !== null) runners.push({ workspace, agent, password });
  await writePrivateFile(files.runners, JSON.stringify(runners));
  await writePrivateFile(files.config, brokerConfig(broker, runners));
  await reload(child, new LogFile(files.log));
  // NATS 2.9 connects an account's imports only in a reload that finds the account already there.
  if (runners.length > before.length) await reload(child, new LogFile(files.log));
  const { user } = runnerNames(workspace, agent);
  return {
    url: password === null ? `nats://${LOOPBACK}:${broker.port}` : urlOf(user, { ...broker, password }),
  };
}

/** The broker logs the outcome only after it has dropped the clients that lost their access. */
async function reload(child: Child, log: LogFile): Promise<void> {
  const outcome = () =>
    /^\[\d+\] \S+ \S+ \[\w+\] (Reloaded|Failed to reload) server configuration/m.exec(log.text())?.[1];
  child.signal('SIGHUP');
  await child.until('reload its users', () => outcome() !== undefined, RELOAD_TIMEOUT_MS);
  if (outcome() !== 'Reloaded') throw new Error(`NATS refused its new configuration. See ${log.path}.`);
}
