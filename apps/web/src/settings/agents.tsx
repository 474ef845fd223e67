import type { Agent } from '@holdpoint/client';
import { useState } from 'react';
import { Link } from 'wouter';
import { client } from '../api/client';
import { usePages } from '../api/queries';
import { Labels } from '../gate/facts';
import { Action } from '../ui/dialog';
import { type Entries, Field } from '../ui/form';
import { Chip, Empty, PageHead } from '../ui/parts';
import { Table } from '../ui/table';
import { Text } from '../ui/text';
import { useNames } from './picker';
import { AdminOnly, Edit, LABELS_HINT, labelsIn, NAME_IS_SPENT, Remove, shownOnce } from './shared';

function LabelsField({ labels = {} }: Partial<Agent>) {
  const rows = Object.entries(labels).map((label) => label.join('='));
  return (
    <Field label="Labels" hint={`${LABELS_HINT} They win over those that its runner sends.`}>
      <textarea name="labels" rows={3} placeholder="env=production" defaultValue={rows.join('\n')} />
    </Field>
  );
}

/** Its value is empty until another is picked, since the present one may have been removed. */
function OwnerField({ owner }: Pick<Agent, 'owner'>) {
  const [picked, setPicked] = useState('');
  const others = useNames('people').data?.filter((name) => name !== owner || name === picked);
  return (
    <Field label="Owner" hint="Answers for the tasks that name no owner, and gets their cards.">
      <select name="owner" value={picked} onChange={({ target }) => setPicked(target.value)}>
        <option value="">{owner}</option>
        {others?.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </Field>
  );
}

const add = (entries: Entries) =>
  client.addAgent({
    name: entries.text('name'),
    preset: (['coding', 'backstop'] as const).find((preset) => preset === entries.text('preset')),
    labels: labelsIn(entries),
  });

const edit = (name: string, entries: Entries) =>
  client.changeAgent(name, { labels: labelsIn(entries), owner: entries.optional('owner') });

export function Agents() {
  const agents = usePages(['settings', 'agents'], (cursor) => client.listAgents({ cursor }));
  const people = useNames('people').data;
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
                <option value="backstop">Backstop: log everything, and hold only danger</option>
              </select>
            </Field>
            <LabelsField />
          </Action>
        </AdminOnly>
      </PageHead>
      <Table
        of={agents}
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
          Owner: ({ owner }) => (
            <>
              <Text of={owner} /> {people?.includes(owner) === false && <Chip tone="warning">removed</Chip>}
            </>
          ),
          Actions: ({ name, labels, owner }) => (
            <AdminOnly>
              <Edit what={name} send={(entries) => edit(name, entries)}>
                <OwnerField owner={owner} />
                <LabelsField labels={labels} />
              </Edit>
              <Remove
                what={name}
                effect={`Its tasks end and its credentials are revoked. Its gates stay in the log, and anyone who was limited to it alone decides for no agent. ${NAME_IS_SPENT}`}
                send={() => client.removeAgent(name)}
              />
            </AdminOnly>
          ),
        }}
      />
    </>
  );
}
