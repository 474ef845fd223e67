// The commands whose authority is access to the database.
import type { KeyName } from '@holdpoint/catalogue';
import { code, count, faint, line, strong } from '@holdpoint/console';
import * as admin from '@holdpoint/installation/admin';
import { Progress } from '@holdpoint/terminal';
import type { Command } from 'commander';
import { CliError, EXIT, outputOf, printResult } from '../frame';

export function onInstallation<T>(
  command: Command,
  work: (installation: admin.Installation) => Promise<T>,
): Promise<T> {
  const progress = (text: string) => outputOf(command).aside({ progress: text }, [line(faint(text))]);
  return work({ ...command.opts(), progress });
}

export const operate = <T>(command: Command, work: (operator: admin.Operator) => Promise<T>) =>
  onInstallation(command, (installation) => admin.operate(installation, work));

export async function addWorkspace(name: string, command: Command): Promise<void> {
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

export async function recoverToken(person: string, command: Command): Promise<void> {
  const { workspace } = command.opts<{ workspace: string }>();
  const token = await operate(command, (operator) => operator.recoverToken(workspace, person));
  outputOf(command).result({ workspace, person, token }, [line(token)]);
}

const PROGRESS_EVERY_MS = 2000;

export async function rebuild(command: Command): Promise<void> {
  const { workspace: only } = command.opts<{ workspace?: string }>();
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

export async function prune(command: Command): Promise<void> {
  const meter = new Progress(outputOf(command), 'Pruning');
  printResult(command, await operate(command, (operator) => admin.prune(operator, command.opts(), meter)));
}

export async function migrate(command: Command): Promise<void> {
  const { check = false } = command.opts<{ check?: boolean }>();
  const steps = await onInstallation(command, (installation) => admin.migrateAll(installation, check));
  if (check && steps.length > 0) process.exitCode = EXIT.conflict;

  const howMany = count(steps.length, 'migration');
  const summary = check
    ? line(`${howMany} pending. Run: `, code('holdpoint admin migrate'))
    : line(`Applied ${howMany}.`);
  outputOf(command).result({ [check ? 'pending' : 'applied']: steps }, [
    ...steps.map(({ schema, migration }) => line(`${schema}: ${migration}`)),
    steps.length > 0 ? summary : line('Every schema is up to date.'),
  ]);
}

export async function rotateKey(key: KeyName, command: Command): Promise<void> {
  const { finish = false } = command.opts<{ finish?: boolean }>();
  const { file, sentences } = await onInstallation(command, (installation) =>
    admin.rotateKey(installation, key, finish),
  );
  outputOf(command).result(
    { key, file, finished: finish },
    sentences.map((text) => line(text)),
  );
}
