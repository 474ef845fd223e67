import { freePort, type NatsServer, ServerProgram } from '@holdpoint/testing';
import { connect, type JetStreamManager, type NatsConnection } from 'nats';

export const urlOf = (servers: NatsServer[]) => servers.map(({ port }) => `nats://127.0.0.1:${port}`).join();

/** `holdpoint serve NAME`, not yet started. */
export async function service(name: string, folder: string, env: Record<string, string>) {
  const port = await freePort();
  const args = ['serve', name, '--data', folder, '--port', String(port)];
  return new ServerProgram(args, env, `http://127.0.0.1:${port}`);
}

/** Asks whichever of the servers are running. */
export async function askJetStream<T>(
  servers: NatsServer[],
  ask: (manager: JetStreamManager, connection: NatsConnection) => Promise<T>,
) {
  const connection = await connect({ servers: urlOf(servers).split(',') });
  try {
    return await ask(await connection.jetstreamManager({ checkAPI: false, timeout: 2000 }), connection);
  } finally {
    await connection.close();
  }
}

/** Where a stream and each of its consumers are led from, and how many servers have all of each. */
export const placementOf = (servers: NatsServer[], stream: string) =>
  askJetStream(servers, async ({ streams, consumers }) => {
    const all = [
      { ...(await streams.info(stream)), name: 'stream' },
      ...(await consumers.list(stream).next()),
    ];
    return Object.fromEntries(
      all.map(({ name, cluster: { leader, replicas = [] } = {} }) => {
        const copies = leader ? 1 + replicas.filter(({ current, offline }) => current && !offline).length : 0;
        return [name, { leader, copies }];
      }),
    );
  });

/** Has another server lead the stream. */
export const stepDown = (servers: NatsServer[], stream: string) =>
  askJetStream(servers, (_, connection) => connection.request(`$JS.API.STREAM.LEADER.STEPDOWN.${stream}`));
