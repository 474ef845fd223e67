import type { Holdpoint, LastingGrant } from '@holdpoint/client';
import {
  count,
  faint,
  idOf,
  line,
  resolveTask,
  scopeOf,
  since,
  table,
  taskName,
  theOnly,
  until,
} from '@holdpoint/console';
import type { Command } from 'commander';
import { collect, connect, EVERY, outputOf } from '../frame';

async function liveGrants(client: Holdpoint, typedTask?: string) {
  const tasks =
    typedTask === undefined
      ? await collect(client.listTasks({ ...EVERY, hasGrants: true }))
      : [await resolveTask(client, typedTask)];
  return tasks.flatMap(({ id, key, title, agent, grants }) =>
    grants.map((grant) => ({ ...grant, agent, task: { id, key, title } })),
  );
}

const lastingGrants = (client: Holdpoint) => collect(client.listLastingGrants(EVERY));

const givenBy = ({ by, at }: Pick<LastingGrant, 'by' | 'at'>) => `${by.name}, ${since(at, new Date())} ago`;

function lastingTable(grants: LastingGrant[]) {
  const rows = grants.map((grant) => [
    idOf(grant),
    grant.agent,
    grant.project,
    givenBy(grant),
    count(grant.uses, 'time'),
    `in ${until(grant.lapsesAt, new Date())}`,
    scopeOf(grant.scope),
  ]);
  return table(['ID', 'AGENT', 'ALWAYS IN', 'GIVEN BY', 'USED', 'LAPSES', 'ALLOWS'], rows);
}

export function addGrantCommands(program: Command): void {
  const grants = program
    .command('grants')
    .description('List and revoke what is allowed for a task or a project');

  grants
    .command('list')
    .description('List the live grants')
    .argument('[task]', 'Only those of this task')
    .action(async (task: string | undefined, _options, cli: Command) => {
      const client = await connect(cli);
      const [items, lasting] = await Promise.all([
        liveGrants(client, task),
        task === undefined ? lastingGrants(client) : [],
      ]);
      const rows = items.map((grant) => [
        idOf(grant),
        grant.agent,
        line(idOf(grant.task), ' ', taskName(grant.task)),
        givenBy(grant),
        scopeOf(grant.scope),
      ]);
      const lines = [
        ...(rows.length > 0 ? table(['ID', 'AGENT', 'TASK', 'GIVEN BY', 'ALLOWS'], rows) : []),
        ...(rows.length > 0 && lasting.length > 0 ? [[]] : []),
        ...(lasting.length > 0 ? lastingTable(lasting) : []),
      ];
      outputOf(cli).result({ items, lasting }, lines.length > 0 ? lines : [faint('No grant is live.')]);
    });

  grants
    .command('revoke')
    .description('End a grant, so that the calls it covered ask again')
    .argument('<id>', "The grant's id, or enough of its start to match only one")
    .action(async (typed: string, _options, cli: Command) => {
      const client = await connect(cli);
      const matches = (await Promise.all([liveGrants(client), lastingGrants(client)]))
        .flat()
        .filter(({ id }) => typed && id.startsWith(typed.toLowerCase()));
      const grant = theOnly('live grant', typed, matches, ({ agent }) => agent);
      await ('task' in grant
        ? client.revokeGrant(grant.task.id, grant.id)
        : client.revokeLastingGrant(grant.id));
      outputOf(cli).done(grant, 'Revoked', ' grant ', idOf(grant), ' for ', scopeOf(grant.scope));
    });
}
