import { ANSWER_WITHIN_MS } from '../child/probe';
import { type Access, LOOPBACK, SERVICE_USER } from '../private-server';

/** Once a write has found no room, the broker turns JetStream off for good, or hangs in it, and goes on answering pings. */
export async function hasJetStream({ port, password }: Access): Promise<boolean> {
  const { connect } = await import('nats');
  const timeout = ANSWER_WITHIN_MS;
  const options = { servers: `${LOOPBACK}:${port}`, user: SERVICE_USER, pass: password, name: 'supervisor' };
  const nats = await connect({ ...options, timeout, reconnect: false }).catch(() => undefined);
  try {
    // A list of the streams takes the lock of each.
    await (await nats?.jetstreamManager({ timeout }))?.streams.list().next();
    return nats !== undefined;
  } catch {
    return false;
  } finally {
    await nats?.close();
  }
}
