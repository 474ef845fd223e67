import { count, scopeOf, UNTIL_IT_LAPSES } from '@holdpoint/console';
import { client } from '../api/client';
import { usePages } from '../api/queries';
import { useRole } from '../api/session';
import { Empty, PageHead } from '../ui/parts';
import { Table } from '../ui/table';
import { Spans, Text } from '../ui/text';
import { Ago, Moment } from '../ui/time';
import { Remove } from './shared';

export function Grants() {
  // A task's events give and use them, so they are read again with the tasks.
  const grants = usePages(['tasks', 'lasting grants'], (cursor) => client.listLastingGrants({ cursor }));
  const mayRevoke = useRole('approver');
  return (
    <>
      <PageHead title="Grants" about={`What an agent may always do in a project, ${UNTIL_IT_LAPSES}.`} />
      <Table
        of={grants}
        empty={
          <Empty icon="check" title="Nothing is always allowed">
            <p>“Always in this project” on a gate gives a grant. Those for one task are on its page.</p>
          </Empty>
        }
        columns={{
          Allows: ({ scope }) => <Spans of={scopeOf(scope)} />,
          Agent: ({ agent }) => agent,
          Project: ({ project }) => <Text as="code" of={project} />,
          'Given by': ({ by, at }) => (
            <span>
              <Text of={by.name} />, <Ago time={at} />
            </span>
          ),
          Used: ({ uses }) => count(uses, 'time'),
          Lapses: ({ lapsesAt }) => <Moment time={lapsesAt} />,
          Actions: ({ id, agent }) =>
            mayRevoke && (
              <Remove
                label="Revoke"
                what={`this grant of ${agent}`}
                effect="The calls that it covered ask again."
                send={() => client.revokeLastingGrant(id)}
              />
            ),
        }}
      />
    </>
  );
}
