import type { Group } from '@holdpoint/client';
import type { GroupChange } from '@holdpoint/contracts';
import { useState } from 'react';
import { client } from '../api/client';
import { usePages } from '../api/queries';
import { Action } from '../ui/dialog';
import { type Entries, Field } from '../ui/form';
import { Empty, PageHead } from '../ui/parts';
import { Table } from '../ui/table';
import { Text } from '../ui/text';
import { Affected, assertAffectedShown } from './consequences';
import { Picker } from './picker';
import { AdminOnly, Carried, carriedIn, Edit, Remove } from './shared';

const shrinks = ({ members, replaces = [] }: GroupChange) => replaces.some((name) => !members.includes(name));

async function save(group: string, entries: Entries) {
  const change = carriedIn<GroupChange>(entries);
  if (shrinks(change)) await assertAffectedShown(entries, { group, members: change.members });
  return client.saveGroup(group, change);
}

async function add(entries: Entries) {
  const name = entries.text('name');
  for await (const group of client.listGroups({ limit: 500 })) {
    if (group.name.toLowerCase() === name.toLowerCase())
      throw new Error('That group exists. Edit it instead.');
  }
  return save(name, entries);
}

function MembersField({ group }: { group?: Group }) {
  // As they were when the dialog opened. The list behind it follows another admin's change.
  const [replaces] = useState(group?.members ?? []);
  const [members, setMembers] = useState(replaces);
  return (
    <>
      <Carried value={{ members, replaces }} />
      <Picker legend="Members" of="people" picked={members} setPicked={setMembers} />
      {group && shrinks({ members, replaces }) && <Affected by={{ group: group.name, members }} />}
    </>
  );
}

export function Groups() {
  const groups = usePages(['settings', 'groups'], (cursor) => client.listGroups({ cursor }));
  return (
    <>
      <PageHead title="Groups" about="Names that a policy rule can ask for, in place of single people.">
        <AdminOnly>
          <Action label="Add group" title="Add a group" look="primary" send={add}>
            <Field label="Name">
              <input name="name" required autoComplete="off" />
            </Field>
            <MembersField />
          </Action>
        </AdminOnly>
      </PageHead>
      <Table
        of={groups}
        empty={
          <Empty icon="people" title="No groups yet">
            <p>
              Make one such as <code>sre</code>, then name it in a rule: <code>approvers: [sre]</code>.
            </p>
          </Empty>
        }
        columns={{
          Name: ({ name }) => <Text of={name} />,
          Members: ({ members }) => <Text of={members.join(', ') || 'Nobody'} />,
          Actions: ({ name, members }) => (
            <AdminOnly>
              <Edit what={name} send={(entries) => save(name, entries)}>
                <MembersField group={{ name, members }} />
              </Edit>
              <Remove
                what={name}
                effect="Its members stay."
                plan={{ group: name }}
                send={() => client.removeGroup(name)}
              />
            </AdminOnly>
          ),
        }}
      />
    </>
  );
}
