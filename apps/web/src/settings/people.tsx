import type { Group, Person } from '@holdpoint/client';
import type { PersonRole } from '@holdpoint/contracts';
import { client } from '../api/client';
import { usePages } from '../api/queries';
import { Action, type Entries, Field } from '../ui/dialog';
import { Chip, Empty, PageHead } from '../ui/parts';
import { Table } from '../ui/table';
import { Text } from '../ui/text';
import { Moment } from '../ui/time';
import { AdminOnly, Remove, shownOnce } from './shared';

const ROLES: Record<PersonRole, string> = {
  approver: 'Reads gates, decides them, and messages and stops tasks.',
  auditor: 'Reads gates and the log. Cannot decide.',
  admin: 'Both of those, and manages people, agents, policies and tokens.',
};

function accessIn(entries: Entries) {
  const [roles, agents] = [entries.all('roles') as PersonRole[], entries.list('agents')];
  if (roles.length === 0) throw new Error('Pick at least one role.');
  return { roles, agents: agents.length > 0 ? agents : ('all' as const) };
}

function AccessFields({ roles = ['approver'], agents = 'all' }: Partial<Person>) {
  return (
    <>
      <fieldset>
        <legend>Roles</legend>
        {Object.entries(ROLES).map(([role, about]) => (
          <label key={role} className="option">
            <input
              type="checkbox"
              name="roles"
              value={role}
              defaultChecked={roles.includes(role as PersonRole)}
            />
            <span>
              {role}
              <small>{about}</small>
            </span>
          </label>
        ))}
      </fieldset>
      <Field label="Only these agents" hint="For an approver. With commas between them, or empty for all.">
        <input name="agents" defaultValue={agents === 'all' ? '' : agents.join(', ')} />
      </Field>
    </>
  );
}

export function People() {
  const people = usePages(['settings', 'people'], (cursor) => client.listPeople({ cursor }));
  const add = (entries: Entries) => client.addPerson({ name: entries.text('name'), ...accessIn(entries) });
  return (
    <>
      <PageHead title="People" about="Who may decide, read the log, or run this workspace.">
        <AdminOnly>
          <Action label="Add person" title="Add a person" look="primary" send={add} result={shownOnce}>
            <Field label="Name">
              <input name="name" required autoComplete="off" />
            </Field>
            <AccessFields />
          </Action>
        </AdminOnly>
      </PageHead>
      <Table
        of={people}
        keyOf={({ id }) => id}
        empty={null}
        columns={{
          Name: ({ name }) => <Text of={name} />,
          Roles: ({ roles }) => (
            <span className="row labels">
              {roles.map((role) => (
                <Chip key={role}>{role}</Chip>
              ))}
            </span>
          ),
          Agents: ({ agents }) => (agents === 'all' ? 'All' : agents.join(', ')),
          Added: ({ createdAt }) => <Moment time={createdAt} />,
          Actions: ({ name, roles, agents }) => (
            <AdminOnly>
              <Action
                label="Edit"
                title={`Edit ${name}`}
                look="quiet"
                send={(entries) => client.changePerson(name, accessIn(entries))}
              >
                <AccessFields roles={roles} agents={agents} />
              </Action>
              <Remove
                what={name}
                effect="Their tokens are revoked. What they decided stays in the log."
                send={() => client.removePerson(name)}
              />
            </AdminOnly>
          ),
        }}
      />
    </>
  );
}

function MembersField({ members = [] }: Partial<Group>) {
  return (
    <Field label="Members" hint="People's names, with commas between them.">
      <textarea name="members" rows={3} defaultValue={members.join(', ')} />
    </Field>
  );
}

export function Groups() {
  const groups = usePages(['settings', 'groups'], (cursor) => client.listGroups({ cursor }));
  const save = (name: string, entries: Entries) =>
    client.saveGroup(name, { members: entries.list('members') });
  const add = async (entries: Entries) => {
    const name = entries.text('name');
    // The API would replace its members.
    for await (const group of client.listGroups({ limit: 500 })) {
      if (group.name.toLowerCase() === name.toLowerCase())
        throw new Error('That group exists. Edit it instead.');
    }
    return save(name, entries);
  };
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
        keyOf={({ name }) => name}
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
              <Action
                label="Edit"
                title={`Edit ${name}`}
                look="quiet"
                send={(entries) => save(name, entries)}
              >
                <MembersField members={members} />
              </Action>
              <Remove what={name} effect="Its members stay." send={() => client.removeGroup(name)} />
            </AdminOnly>
          ),
        }}
      />
    </>
  );
}
