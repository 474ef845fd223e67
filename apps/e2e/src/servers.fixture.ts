// Looks behind the API: at the tables, at the broker and through the operator's commands.
import { execFile } from 'node:child_process';
import { streamName } from '@holdpoint/contracts';
import { cleanEnvironment, HOLDPOINT_BIN } from '@holdpoint/testing';
import { connect, type NatsConnection } from 'nats';

export * from '@holdpoint/testing/tables';

/** Connects as the services do. */
export function connectAsService(natsUrl: string): Promise<NatsConnection> {
  const { host, username, password } = new URL(natsUrl);
  return connect({ servers: host, user: username, pass: decodeURIComponent(password) });
}

/** The text of each message in the stream of the workspace `default`. */
export async function streamOf(natsUrl: string): Promise<string[]> {
  const connection = await connectAsService(natsUrl);
  try {
    const { streams } = await connection.jetstreamManager();
    const name = streamName('default');
    const { state } = await streams.info(name);
    const read = async (seq: number) =>
      Buffer.from((await streams.getMessage(name, { seq })).data).toString();
    return await Promise.all(Array.from({ length: state.last_seq }, (_, index) => read(index + 1)));
  } finally {
    await connection.close();
  }
}

/** Runs the built command to its end. */
export function holdpoint(args: string[], env: Record<string, string> = {}) {
  return new Promise<{ exitCode: number | null; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(
      process.execPath,
      [HOLDPOINT_BIN, ...args],
      { env: { ...cleanEnvironment(), ...env }, timeout: 55_000 },
      (_error, stdout, stderr) => resolve({ exitCode: child.exitCode, stdout, stderr }),
    );
  });
}
