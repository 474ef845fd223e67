import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Holdpoint } from '@holdpoint/client';
import { EXIT } from '@holdpoint/contracts/cli-error';
import { Proxy } from './proxy';
import { startUpstream } from './upstream';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const CONNECT_SECONDS = 2;
/** For each step of leaving. A child of the server's may hold its output open, and Holdpoint may be down. */
const LEAVING_MS = 2000;

export interface ServeOptions {
  name?: string;
  /** The task's key. */
  task?: string;
  label?: Record<string, string>;
  /** In seconds, as `lease` is. */
  wait: number;
  lease: number;
  warn: (text: string) => void;
}

/** Fronts the server that `words` start, on this process's standard streams, until either side goes. Gives the exit status. */
export async function serveProxy(
  holdpoint: Holdpoint,
  words: string[],
  options: ServeOptions,
): Promise<number> {
  const { name, task: taskKey, label: labels, wait: waitSeconds, lease: leaseSeconds, warn } = options;
  const upstream = await startUpstream(words);
  const key = taskKey ?? `mcp-${randomUUID()}`;
  let hasAsked = false;

  const proxy = new Proxy(holdpoint, process.stdout, upstream.input, {
    name,
    fallbackName: basename(words[0] ?? ''),
    waitSeconds,
    warn,
    requestFor(server) {
      hasAsked = true;
      const task = { key, title: `MCP: ${server}` };
      return { task, labels, leaseSeconds, connectSeconds: CONNECT_SECONDS };
    },
  });

  let status: number | undefined;
  const onFailure = (error: Error) => {
    warn(error.message);
    status = EXIT.protocol;
  };
  const answering = proxy.readUpstream(upstream.output).catch(onFailure);
  await Promise.race([
    proxy.readClient(process.stdin).catch(onFailure),
    answering,
    upstream.exit,
    new Promise((resolve) => SIGNALS.forEach((signal) => process.on(signal, resolve))),
  ]);

  const closing = proxy.close();
  const upstreamStatus = await upstream.stop();
  await Promise.race([answering, delay(LEAVING_MS)]);
  await Promise.race([Promise.all([closing, proxy.drain()]), delay(LEAVING_MS)]);
  if (hasAsked && taskKey === undefined) await endTask(holdpoint, key).catch(() => undefined);
  await Promise.race([new Promise((resolve) => process.stdout.write('', resolve)), delay(LEAVING_MS)]);
  return status ?? upstreamStatus;
}

async function endTask(holdpoint: Holdpoint, key: string): Promise<void> {
  const signal = AbortSignal.timeout(LEAVING_MS);
  const [task] = (await holdpoint.listTasks({ key, signal })).items;
  if (task) await holdpoint.endTask(task.id, {}, { signal });
}
