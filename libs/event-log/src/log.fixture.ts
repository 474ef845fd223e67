import { Database, migrationsOf } from '@holdpoint/database';
import { LOG_TABLES, readLog, SharedCommits } from './index';

export const MAX_EVENT_BYTES = 2 ** 20;

export const openLog = (url) => Database.open({ url, schema: 'gate', migrations: migrationsOf(LOG_TABLES) });

let workspaces = 0;
export async function addWorkspace(database, name = `w${++workspaces}`) {
  await database.query(`INSERT INTO gate.workspaces (name, id_salt) VALUES ($1, 'salt')`, [name]);
  return name;
}

/** A writer whose batch is the bare log. */
export const writerOn = (database, options?) =>
  new SharedCommits(database, {
    maxEventBytes: () => MAX_EVENT_BYTES,
    begin: async (log) => log,
    end: (log) => log.flush(),
    committed: () => undefined,
    ...options,
  });

/** An event that is the first of the stream `name`. */
export const event = (name, { data = {}, ...more } = {}) => ({
  fact: { type: 'holdpoint.task.messaged.v1', subject: name, time: '2030-01-01T00:00:00.000Z', data },
  stream: name,
  version: 1,
  agent: 'ci',
  task: null,
  ...more,
});

export const append = (writer, workspace, ...events) =>
  writer.run(workspace, null, async (log) => log.stage(events));

export const wholeLog = (database, workspace) => readLog(database, workspace, { limit: 10_000 });

export const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
