// What the private Postgres and the private NATS have in common.
import { randomBytes } from 'node:crypto';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { z } from 'zod';
import type { Progress } from './binaries/binary';
import type { Child } from './child/child';
import { readIfPresent, writePrivateFile } from './files';

export const LOOPBACK = '127.0.0.1';
export const SERVICE_USER = 'holdpoint';
const PORT_ATTEMPTS = 5;

export interface ServerOptions {
  /** The data folder. The caller must be its only user: see `lockDataFolder`. */
  folder: string;
  progress?: Progress;
  /** Where it listened until a moment ago. Its clients are waiting there, so it starts there or not at all. */
  url?: string;
}

export interface PrivateServer {
  /** Carries the credentials. */
  url: string;
  /** For people to read. Holds no password. */
  description: string;
  /** Shuts the server down cleanly, and resolves once it has gone. */
  stop(): Promise<void>;
}

/** A server that this process runs. */
export interface ChildServer extends PrivateServer {
  child: Child;
  /** Resolves within seconds, whatever state it is in. */
  isWorking(signal?: AbortSignal): Promise<boolean>;
}

const Access = z.object({ port: z.int().min(1).max(65535), password: z.string().regex(/^\w+$/) });
export type Access = z.infer<typeof Access>;

const accessFile = (home: string) => join(home, 'access.json');

/** How to reach the server whose files are in `home`, if it was ever started. */
export const savedAccess = (home: string) => readSaved(accessFile(home), Access);

export function readSaved<T>(path: string, schema: z.ZodType<T>): T | undefined {
  const text = readIfPresent(path);
  if (text === undefined) return undefined;
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    // The parser's own message could quote a password.
    throw new Error(`${path} is damaged. Restore it from a backup.`);
  }
}

/**
 * Starts a server at `url`, or on the port that it had before, or else on a free one. The password is on disk
 * before anything depends on it. Another process can take a port between the check and the start, hence the retry.
 */
export async function startOnFreePort<T>(
  home: string,
  url: string | undefined,
  start: (access: Access) => Promise<T>,
): Promise<T> {
  if (url) {
    const { port, password } = new URL(url);
    return start({ port: await freePort(Number(port)), password });
  }
  let saved = savedAccess(home);
  const password = saved?.password ?? randomBytes(24).toString('hex');
  for (let attempt = 1; ; attempt++) {
    const port = saved ? await freePort(saved.port).catch(() => freePort()) : await freePort();
    if (port !== saved?.port) await writePrivateFile(accessFile(home), JSON.stringify({ port, password }));
    saved = { port, password };
    try {
      return await start(saved);
    } catch (error) {
      if (attempt === PORT_ATTEMPTS || !/address already in use/i.test(String(error))) throw error;
    }
  }
}

/** A loopback port that nothing listens on just now. Rejects if `wanted` is given and taken. */
export function freePort(wanted = 0): Promise<number> {
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy()).once('error', reject);
    server.listen(wanted, LOOPBACK, () => {
      const { port } = server.address() as AddressInfo;
      server.close(() => resolve(port));
    });
  });
}
