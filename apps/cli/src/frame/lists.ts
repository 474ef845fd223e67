// What the commands that list, find and remove things share.
import type { Holdpoint } from '@holdpoint/client';
import { collect, faint, type Line, type Part, table } from '@holdpoint/console';
import { CliError } from '@holdpoint/contracts/cli-error';
import type { Command } from 'commander';
import { connect, outputOf } from './common';

export const EVERY = { limit: 500 };

/** What was typed is not repeated, because it may be the secret itself. */
export function idPrefixOf(typed: string, what: string, listedBy: string): string {
  if (/^[a-z0-9]{1,32}$/i.test(typed)) return typed.toLowerCase();
  throw new CliError('usage', `That is not ${what}. Find the id with \`holdpoint ${listedBy}\`.`);
}

export type Columns<T> = Record<string, (item: T) => Part>;

export function tableOf<T>(items: T[], columns: Columns<T>, ifNone: string): Line[] {
  const rows = items.map((item) => Object.values(columns).map((cell) => cell(item)));
  return rows.length > 0 ? table(Object.keys(columns), rows) : [faint(ifNone)];
}

/** `list`, which prints every page as one table. */
export function addList<T>(
  parent: Command,
  description: string,
  fetch: (client: Holdpoint) => AsyncIterable<T>,
  columns: Columns<T>,
  noun = parent.name(),
): void {
  parent
    .command('list')
    .description(description)
    .action(async (_options, cli: Command) => {
      const items = await collect(fetch(await connect(cli)));
      outputOf(cli).result({ items }, tableOf(items, columns, `There are no ${noun}.`));
    });
}

export function addRemove(
  parent: Command,
  description: string,
  remove: (client: Holdpoint, name: string, cli: Command) => Promise<unknown>,
): Command {
  return parent
    .command('remove')
    .description(description)
    .argument('<name>')
    .action(async (name: string, _options, cli: Command) => {
      await remove(await connect(cli), name, cli);
      outputOf(cli).done({ removed: name }, 'Removed', ` ${name}`);
    });
}
