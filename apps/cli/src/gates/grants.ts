import type { Holdpoint } from '@holdpoint/client';
import { idOf, line, resolveTask, scopeOf, since, taskName, theOnly } from '@holdpoint/console';
import type { Command } from 'commander';
import { type Columns, EVERY, tableOf } from '../access/shared';
import { collect, connect, outputOf } from '../frame';

async function liveGrants(client: Holdpoint, typedTask?: string) {
  const tasks =
    typedTask === undefined
      ? await collect(client.listTasks({ ...EVERY, hasGrants: true }))
      : [await resolveTask(client, typedTask)];
  return tasks.flatMap(({ id, key, title, agent, grants }) =>
    grants.map((grant) => ({ ...grant, agent, task: { id, key, title } })),
  );
}

export function addGrantCommands(program: Command): void {
  const grants = program.command('grants').description('List and revoke what is allowed for a task');

  grants
    .command('list')
    .description('List the live grants')
    .argument('[task]', 'Only those of this task')
    .action(async (task: string | undefined, _options, cli: Command) => {
      const items = await liveGrants(await connect(cli), task);
      const columns: Columns<(typeof items)[number]> = {
        ID: idOf,
        AGENT: ({ agent }) => agent,
        TASK: (grant) => line(idOf(grant.task), ' ', taskName(grant.task)),
        'GIVEN BY': ({ by, at }) => `${by.name}, ${since(at, new Date())} ago`,
        ALLOWS: ({ scope }) => scopeOf(scope),
      };
      outputOf(cli).result({ items }, tableOf(items, columns, 'No grant is live.'));
    });

  grants
    .command('revoke')
    .description('End a grant, so that the calls it covered ask again')
    .argument('<id>', "The grant's id, or enough of its start to match only one")
    .action(async (typed: string, _options, cli: Command) => {
      const client = await connect(cli);
      const matches = (await liveGrants(client)).filter(
        ({ id }) => typed && id.startsWith(typed.toLowerCase()),
      );
      const grant = theOnly('live grant', typed, matches, ({ agent }) => agent);
      await client.revokeGrant(grant.task.id, grant.id);
      outputOf(cli).done(grant, 'Revoked', ' grant ', idOf(grant), ' for ', scopeOf(grant.scope));
    });
}
