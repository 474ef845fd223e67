import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Holdpoint } from '@holdpoint/client';
import { EXIT } from '@holdpoint/contracts/cli-error';
import { Connection, type GateOptions, LEAVING_MS } from '../connection';
import type { Remote } from '../http/remote-address';
import { signalled } from '../signals';
import { startChild } from './child';
import { Proxy } from './proxy';
import { ServerName } from './server-name';

/**
 * Fronts a remote server, or the one that these words start, on this process's standard streams, until either side
 * goes. Gives the exit status.
 */
export async function serveProxy(
  holdpoint: Holdpoint,
  target: string[] | Remote,
  options: GateOptions,
): Promise<number> {
  const { name, wait, warn } = options;
  const [server, fallbackName] = Array.isArray(target)
    ? [await startChild(target), basename(target[0] ?? '')]
    : [new (await import('../http/remote-lines')).RemoteLines(target, warn), target.url.host];
  const connection = new Connection(holdpoint, options);
  const serverName = new ServerName(name, fallbackName, wait, (line) => server.send(line));
  const proxy = new Proxy(connection, process.stdout, server, serverName, warn);

  let status: number | undefined;
  const onFailure = (error: Error) => {
    warn(error.message);
    status = EXIT.protocol;
  };
  const answering = proxy.readServer().catch(onFailure);
  await Promise.race([proxy.readClient(process.stdin).catch(onFailure), answering, server.exit, signalled()]);

  await connection.close(async () => {
    await server.stop();
    await Promise.race([answering, delay(LEAVING_MS)]);
  });
  await Promise.race([new Promise((resolve) => process.stdout.write('', resolve)), delay(LEAVING_MS)]);
  return status ?? server.exit;
}
