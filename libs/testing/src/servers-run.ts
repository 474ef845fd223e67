// What Jest's global setup shares with its teardown and with the tests.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';

export const RUN_FOLDER_VARIABLE = 'HOLDPOINT_TEST_FOLDER';

export type PostgresAnswer = { url: string } | { error: string };

export const testRun: { end?: () => Promise<void> } = {};

function runFolder(): string {
  const folder = process.env[RUN_FOLDER_VARIABLE];
  if (!folder) throw new Error("This needs Jest's global setup. Run the tests with `npm test`.");
  return folder;
}

export const postgresSocket = () => join(runFolder(), 'postgres.sock');

export const portClaim = (port: number) => join(runFolder(), `port-${port}`);

/** A new empty folder, which is removed when the run ends. */
export const tempFolder = () => mkdtempSync(join(runFolder(), 'folder-'));
