import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Holdpoint } from '@holdpoint/client';
import { CliError } from '@holdpoint/contracts/cli-error';
import type { GateOptions } from '../connection';
import { signalled } from '../signals';
import { ChildLink } from './child-link';
import { answer, PATH } from './endpoint';
import { Peers } from './peers';
import type { Remote } from './remote-address';

/** For each token. A child's session is a process. */
const MAX_SESSIONS = { child: 32, remote: 1000 };
/** Longer than any client keeps an idle connection, so that none sends a call on one that we are closing. */
const KEEP_ALIVE_MS = 120_000;

export interface ListenOptions extends GateOptions {
  name: string;
  listen: { host: string; port: number };
  agent?: string[];
  onReady: (ready: { url: string; workspace: string }) => void;
}

/**
 * Fronts a remote server, or the one that these words start, over HTTP until a signal comes. Each client asks with
 * its own token; that of `holdpoint` only names the workspace.
 */
export async function listen(
  holdpoint: Holdpoint,
  target: string[] | Remote,
  options: ListenOptions,
): Promise<void> {
  const { workspace } = await holdpoint.getMe();
  const peers = new Peers({ ...options, url: holdpoint.url, workspace, ...(await linksTo(target, options)) });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    void answer(peers, request, response);
  });
  const stopping = signalled();
  const { host, port } = options.listen;
  await once(server.listen(port, host), 'listening').catch(({ code }: NodeJS.ErrnoException) => {
    throw new CliError(
      'configuration',
      `Cannot listen on port ${port} of ${host} (${code}). Choose another.`,
    );
  });
  const address = `${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  options.onReady({ url: `http://${address}${PATH}`, workspace });

  await stopping;
  server.close();
  await peers.close();
  server.closeAllConnections();
}

async function linksTo(target: string[] | Remote, { warn }: GateOptions) {
  if (Array.isArray(target))
    return {
      maxSessions: MAX_SESSIONS.child,
      link: (isSession: boolean) => new ChildLink(target, isSession, warn),
    };
  const { RemoteLink } = await import('./remote');
  return {
    maxSessions: MAX_SESSIONS.remote,
    link: (isSession: boolean) => new RemoteLink(target, isSession, warn),
  };
}
