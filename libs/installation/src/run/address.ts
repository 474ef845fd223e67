import { type AddressInfo, createServer } from 'node:net';
import { CliError } from '@holdpoint/contracts/cli-error';

export interface RunOptions {
  data?: string;
  host: string;
  port?: number;
  embedded?: boolean;
}

const REMEDIES: Record<string, string> = {
  EADDRINUSE: 'it is already in use. Stop the program that has it, or choose another with --port',
  EACCES: 'this user may not open it. Choose one above 1023 with --port',
};

/** Fails before anything slow has started, and turns port 0 into a real one so that the URL can be written down first. */
export async function checkedAddress(
  host: string,
  wanted: number,
): Promise<{ host: string; port: number; url: string }> {
  const port = await new Promise<number>((resolve, reject) => {
    const probe = createServer((socket) => socket.destroy());
    probe.once('error', ({ code = '' }: NodeJS.ErrnoException) => {
      const why = REMEDIES[code] ?? `this machine has no such address (${code}). Choose another with --host`;
      reject(new CliError('configuration', `Cannot listen on port ${wanted} of ${host}: ${why}.`));
    });
    probe.listen(wanted, host, () => {
      const { port } = probe.address() as AddressInfo;
      probe.close(() => resolve(port));
    });
  });
  return { host, port, url: urlOf(host, port) };
}

export function urlOf(host: string, port: number): string {
  const reachable = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`;
}
