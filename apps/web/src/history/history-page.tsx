import type { GateFilter } from '@holdpoint/client';
import { collect, csvOf, erasedAmong, nameOf, SEARCH_RULES, shortId } from '@holdpoint/console';
import { useQuery } from '@tanstack/react-query';
import { client } from '../api/client';
import { usePages } from '../api/queries';
import { Download } from '../audit/download';
import { TaskLink } from '../gate/badges';
import { Empty, Failure, More, PageHead, Section } from '../ui/parts';
import { Text } from '../ui/text';
import { Moment } from '../ui/time';
import { Filters, useFilter } from './filters';
import { GateTable } from './gate-table';
import { Pruned } from './pruned';

const TASKS_AT_ONCE = 8;
const MOST_ERASED_LISTED = 100;

export function HistoryPage() {
  const filter = useFilter();
  const gates = usePages(['history', filter], async (cursor) => {
    const page = await client.listGates({ ...filter, cursor });
    // A misspelt name must not read as someone who has decided nothing.
    if (page.items.length === 0 && filter.decidedBy) await client.findDecider(filter.decidedBy);
    return page;
  });
  const isFiltered = Object.keys(filter).length > 0;
  return (
    <div className="page stack">
      <PageHead title="History" about="Every gate, newest first, with those that policy settled at once.">
        <div className="row">
          <Download name="gates.csv" read={async () => collect(await csvOf(client, filter))}>
            Download CSV
          </Download>
        </div>
      </PageHead>
      <Filters />
      {gates.items && filter.q && <FoundTasks q={filter.q} agent={filter.agent} />}
      {gates.items && <Erased filter={filter} />}
      {gates.items && !gates.hasNextPage && <Pruned filter={filter} />}
      <GateTable
        of={gates}
        empty={
          <Empty icon="search" title={isFiltered ? 'No gate matches' : 'No gates yet'}>
            <p>
              {!isFiltered && 'Every call that an agent makes is kept here.'}
              {isFiltered &&
                (filter.q ? SEARCH_RULES : 'Names and keys must match whole. Try fewer filters.')}
            </p>
          </Empty>
        }
      />
    </div>
  );
}

/** A message or a stop's note is in no gate, so only its task shows it. */
function FoundTasks(filter: Pick<GateFilter, 'q' | 'agent'>) {
  const tasks = usePages(['history', 'tasks', filter], (cursor) =>
    client.listTasks({ ...filter, limit: TASKS_AT_ONCE, cursor }),
  );
  if (!tasks.items?.length) return <Failure error={tasks.error} />;
  return (
    <Section title="Found in these tasks">
      <div className="card found-tasks">
        {tasks.items.map((task) => (
          <TaskLink key={task.id} task={task} />
        ))}
      </div>
      <More of={tasks} />
    </Section>
  );
}

function Erased({ filter }: { filter: GateFilter }) {
  const { data = [], error } = useQuery({
    queryKey: ['history', 'erased', filter],
    queryFn: ({ signal }) => collect(erasedAmong(client, { ...filter, signal })),
  });
  if (data.length === 0) return <Failure error={error} />;
  return (
    <details className="card erased">
      <summary>
        {data.length.toLocaleString()} erased {data.length === 1 ? 'gate' : 'gates'} may belong here too
      </summary>
      <small>Only an erased gate's agent, task and time are kept, so no other filter can rule it out.</small>
      <ul>
        {data.slice(0, MOST_ERASED_LISTED).map(({ gateId, agent, requestedAt, erasedAt, by, reason }) => (
          <li key={gateId}>
            <code>{shortId(gateId)}</code> of {agent}
            {requestedAt !== erasedAt && (
              <>
                , asked <Moment time={requestedAt} />
              </>
            )}
            . Erased <Moment time={erasedAt} /> by <Text of={nameOf(by)} />: <Text of={reason} />
          </li>
        ))}
        {data.length > MOST_ERASED_LISTED && <li>The CSV has the rest.</li>}
      </ul>
    </details>
  );
}
