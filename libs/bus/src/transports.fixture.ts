// Each bus, as a test needs it. `log` stores events where the bus expects them, and gives them ready to publish.
import { eventSubject } from '@holdpoint/contracts';
import { Database, migrationsOf } from '@holdpoint/database';
import { LOG_TABLES, startEmbeddedBus } from '@holdpoint/event-log';
import { testBroker, testDatabase } from '@holdpoint/testing';
import { NatsBus } from './index';

export const logger = { debug: jest.fn(), info: jest.fn(), warn: jest.fn(), error: jest.fn() };
export const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
export const positionsIn = (deliveries) => deliveries.map(({ position }) => position);

const outgoing = (workspace, events) =>
  events.map(({ position, body, type = 'holdpoint.gate.requested.v1' }) => ({
    position,
    body,
    subject: eventSubject(workspace, 'ci', type),
  }));

async function nats() {
  const broker = await testBroker();
  return {
    broker,
    connect: () => NatsBus.connect({ url: broker.url, name: 'test', logger }),
    log: async (workspace, events) => outgoing(workspace, events),
    restart: () => broker.stop().then(broker.start),
    dispose: broker.dispose,
  };
}

async function embedded() {
  const { url, drop } = await testDatabase();
  const database = await Database.open({ url, schema: 'gate', migrations: migrationsOf(LOG_TABLES) });
  let broker = await startEmbeddedBus(url, logger);
  return {
    connect: async () => broker.connect(logger),
    async log(workspace, events) {
      await database.query(
        `WITH added AS (
           INSERT INTO gate.events (workspace, position, stream, version, type, body)
           SELECT $1, position, 'test', position, 'test', body FROM unnest($2::int[], $3::text[]) AS given (position, body)
           ON CONFLICT DO NOTHING)
         INSERT INTO gate.workspaces VALUES ($1, $4, '') ON CONFLICT (name) DO UPDATE SET position = $4`,
        [workspace, positionsIn(events), events.map(({ body }) => body), events.at(-1).position],
      );
      return outgoing(workspace, events);
    },
    async restart() {
      await broker.stop();
      broker = await startEmbeddedBus(url, logger);
    },
    dispose: () => Promise.all([broker.stop(), database.close()]).then(drop),
  };
}

export const TRANSPORTS = { NATS: nats, 'the embedded bus': embedded };
