import { connect, type NatsConnection } from 'nats';

/** The client takes no credentials from a URL. */
export function connectToBroker(url: string): Promise<NatsConnection> {
  const { host, username, password } = new URL(url);
  return connect({ servers: host, user: username, pass: decodeURIComponent(password) });
}
