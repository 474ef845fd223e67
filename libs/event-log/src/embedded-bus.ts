import { type BusLogger, InProcessBroker, type Bookmark, type StreamStore } from '@holdpoint/bus';
import { Database, migrationsOf } from '@holdpoint/database';
import { readHeads, readLog } from './read';

const migrations = migrationsOf({
  CreatePlaces1798000000100: `
      -- Disposable, like a broker's store: a service with no row starts from the first event.
      CREATE TABLE bus.places (
        workspace text COLLATE "C" NOT NULL,
        service   text COLLATE "C" NOT NULL,
        position  bigint NOT NULL,
        PRIMARY KEY (workspace, service)
      ) WITH (fillfactor = 20)`,
});

/** The bus for a process that has no NATS, fed from the log at `url`, which must have been migrated. */
export async function startEmbeddedBus(url: string, logger: BusLogger): Promise<InProcessBroker> {
  const database = await Database.open({ url, schema: 'bus', migrations, poolSize: 4 });
  return InProcessBroker.open(storeOn(database), logger).catch(async (error: unknown) => {
    await database.close();
    throw error;
  });
}

const storeOn = (database: Database): StreamStore => ({
  heads: () => readHeads(database),
  read: (workspace, range) => readLog(database, workspace, range),
  bookmarks: () =>
    database.query<Bookmark>('SELECT workspace, service, position::float8 AS position FROM bus.places'),
  async saveBookmark({ workspace, service, position }) {
    await database.query(
      'INSERT INTO bus.places VALUES ($1, $2, $3) ON CONFLICT (workspace, service) DO UPDATE SET position = $3',
      [workspace, service, position],
    );
  },
  async forgetBookmarks(workspace) {
    await database.query('DELETE FROM bus.places WHERE workspace = $1', [workspace]);
  },
  close: () => database.close(),
});
