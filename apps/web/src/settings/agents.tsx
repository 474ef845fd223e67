import type { Agent } from '@holdpoint/client';
import { Link } from 'wouter';
import { client } from '../api/client';
import { usePages } from '../api/queries';
import { Labels } from '../gate/facts';
import { Action, type Entries, Field } from '../ui/dialog';
import { Empty, PageHead } from '../ui/parts';
import { Table } from '../ui/table';
import { Text } from '../ui/text';
import { AdminOnly, LABELS_HINT, labelsIn, Remove, shownOnce } from './shared';

function LabelsField({ labels = {} }: Partial<Agent>) {
  const rows = Object.entries(labels).map((label) => label.join('='));
  return (
    <Field label="Labels" hint={`${LABELS_HINT} They win over those that its runner sends.`}>
      <textarea name="labels" rows={3} placeholder="env=production" defaultValue={rows.join('\n')} />
    </Field>
  );
}

const add = (entries: Entries) =>
  client.addAgent({
    name: entries.text('name'),
    preset: entries.text('preset') ? 'coding' : undefined,
    labels: labelsIn(entries),
  });

export function Agents() {
  const agents = usePages(['settings', 'agents'], (cursor) => client.listAgents({ cursor }));
  return (
    <>
      <PageHead
        title="Agents"
        about="Each has a token to ask with, and a policy that says when a person is needed."
      >
        <AdminOnly>
          <Action label="Add agent" title="Add an agent" look="primary" send={add} result={shownOnce}>
            <Field label="Name" hint="Lower-case letters, digits and hyphens.">
              <input name="name" required autoComplete="off" autoCapitalize="off" />
            </Field>
            <Field label="Policy to start with">
              <select name="preset">
                <option value="">Ask a person for everything</option>
                <option value="coding">Coding: allow reads, and edits in its folder</option>
              </select>
            </Field>
            <LabelsField />
          </Action>
        </AdminOnly>
      </PageHead>
      <Table
        of={agents}
        keyOf={({ id }) => id}
        empty={
          <Empty icon="tool" title="No agents">
            <p>Add one to get a token for its runner.</p>
          </Empty>
        }
        columns={{
          Name: ({ name }) => name,
          Policy: ({ name, policyVersion }) => (
            <span>
              <Link
                href={`/settings/agents/${name}`}
                aria-label={`Version ${policyVersion} of the policy of ${name}`}
              >
                Version {policyVersion}
              </Link>
            </span>
          ),
          Labels: ({ labels }) => Object.keys(labels).length > 0 && <Labels of={labels} />,
          Owner: ({ owner }) => <Text of={owner} />,
          Actions: ({ name, labels }) => (
            <AdminOnly>
              <Action
                label="Edit"
                title={`Edit ${name}`}
                look="quiet"
                send={(entries) => client.changeAgent(name, { labels: labelsIn(entries) })}
              >
                <LabelsField labels={labels} />
              </Action>
              <Remove
                what={name}
                effect="Its tasks end and its credentials are revoked. Its gates stay in the log."
                send={() => client.removeAgent(name)}
              />
            </AdminOnly>
          ),
        }}
      />
    </>
  );
}
