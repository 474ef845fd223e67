// The commands whose authority is access to the database.
import { code, count, faint, line, strong } from '@holdpoint/console';
import { ProblemError } from '@holdpoint/contracts';
import { Operator } from '@holdpoint/gate-service';
import { reachDatabase } from '@holdpoint/launcher';
import { DatabaseUrl, type Environment, readSettings } from '@holdpoint/service';
import type { Command } from 'commander';
import { z } from 'zod';
import { CliError, outputOf } from '../frame';
import { dataFolder } from './data-folder';
import { cannotStart } from './services';

export const databaseUrlIn = (env: Environment) =>
  readSettings(env, z.object({ DATABASE_URL: DatabaseUrl }))[0].DATABASE_URL;

const FAILURES = { invalid_request: 'invalid', not_found: 'notFound', unavailable: 'tryAgain' } as const;

export const operate = <T>(command: Command, work: (operator: Operator) => Promise<T>) =>
  withDatabase(command, (url) => Operator.with(url, work));

/** The database that DATABASE_URL names, or else the data folder's, which is started for the while if need be. */
export async function withDatabase<T>(
  command: Command,
  work: (url: string) => Promise<T>,
  { create, mustBeStopped }: { create?: boolean; mustBeStopped?: boolean } = {},
): Promise<T> {
  const { data, embedded } = command.opts<{ data?: string; embedded?: boolean }>();
  const folder = dataFolder(data);
  const progress = (text: string) => outputOf(command).aside({ progress: text }, [line(faint(text))]);
  let database: Awaited<ReturnType<typeof reachDatabase>> | undefined;
  try {
    database = await reachDatabase({ folder, env: process.env, embedded, create, progress });
    if (mustBeStopped && database.isServing && database.engine !== 'external')
      throw new CliError('conflict', `Holdpoint is running on ${folder}. Stop it, and run this again.`);
    return await work(databaseUrlIn({ DATABASE_URL: database.url }));
  } catch (error) {
    if (error instanceof ProblemError && error.code in FAILURES) {
      throw new CliError(FAILURES[error.code as keyof typeof FAILURES], error.message);
    }
    throw cannotStart(error);
  } finally {
    await database?.stop();
  }
}

export async function addWorkspace(command: Command, name: string): Promise<void> {
  const tokens = await operate(command, (operator) => operator.createWorkspace(name));
  if (!tokens) throw new CliError('conflict', `The workspace "${name}" exists already. Choose another name.`);
  outputOf(command).result({ workspace: name, ...tokens }, [
    line('Added the workspace ', strong(name), '. Its tokens are shown this once:'),
    line('  person admin   ', code(tokens.adminToken)),
    line('  agent default  ', code(tokens.agentToken)),
  ]);
}

export async function listWorkspaces(command: Command): Promise<void> {
  const items = await operate(command, (operator) => operator.workspaces());
  const rows = items.map(({ name, events }) => line(name, '  ', faint(count(events, 'event'))));
  outputOf(command).result(
    { items },
    rows.length > 0 ? rows : [line('None yet. Run: holdpoint workspaces add default')],
  );
}

export async function recoverToken(command: Command, workspace: string, person: string): Promise<void> {
  const token = await operate(command, (operator) => operator.recoverToken(workspace, person));
  outputOf(command).result({ workspace, person, token }, [line(token)]);
}

const PROGRESS_EVERY_MS = 2000;

export async function rebuild(command: Command, only?: string): Promise<void> {
  const output = outputOf(command);
  const items = await operate(command, async (operator) => {
    const rebuilt: { name: string; events: number }[] = [];
    for (const name of only ? [only] : (await operator.workspaces()).map((each) => each.name)) {
      let saidAtMs = performance.now();
      const events = await operator.rebuild(name, (done, total) => {
        if (performance.now() - saidAtMs < PROGRESS_EVERY_MS) return;
        saidAtMs = performance.now();
        output.aside({ name, done, total }, [line(faint(`${name}: ${done} of ${total} events`))]);
      });
      rebuilt.push({ name, events });
    }
    return rebuilt;
  });
  output.result(
    { items },
    items.map(({ name, events }) => line('Rebuilt ', strong(name), ` from ${count(events, 'event')}.`)),
  );
}
