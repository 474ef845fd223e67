import type { Person } from '@holdpoint/client';
import type { PersonChange, PersonRole } from '@holdpoint/contracts';
import { useState } from 'react';
import { client } from '../api/client';
import { usePages } from '../api/queries';
import { Action } from '../ui/dialog';
import { type Entries, Field } from '../ui/form';
import { Chip, PageHead } from '../ui/parts';
import { Table } from '../ui/table';
import { Moment } from '../ui/time';
import { Affected, assertAffectedShown } from './consequences';
import { Picker, toggled } from './picker';
import { AdminOnly, Carried, carriedIn, Edit, NAME_IS_SPENT, Remove } from './shared';
import { addWithWayIn, PersonName, WayInAction, WayInFields } from './ways-in';

const ROLES: Record<PersonRole, string> = {
  approver: 'Reads gates, decides them, and messages and stops tasks.',
  auditor: 'Reads gates and the log. Cannot decide.',
  admin: 'Both of those, and manages people, agents, policies and tokens.',
};

const onlyReads = (roles: PersonRole[]) => roles.length > 0 && roles.every((role) => role === 'auditor');

/** A limit binds what someone decides. An auditor or an admin reads every agent all the same. */
function reachOf({ roles, agents }: Person): string {
  if (agents === 'all' || onlyReads(roles)) return 'All';
  const names = agents.join(', ');
  if (roles.every((role) => role === 'approver')) return names || 'None';
  return `Reads all; decides for ${names || 'none'}`;
}

function faultOf({ roles, agents }: PersonChange): string | undefined {
  if (roles?.length === 0) return 'Pick at least one role.';
  return agents?.length === 0 ? 'Pick at least one agent.' : undefined;
}

function accessIn(entries: Entries): PersonChange {
  const change = carriedIn<PersonChange>(entries);
  const fault = faultOf(change);
  if (fault) throw new Error(fault);
  return change;
}

const add = (entries: Entries) => {
  const { roles = [], agents, email } = accessIn(entries);
  return addWithWayIn({ name: entries.text('name'), roles, agents, email }, entries);
};

async function edit(person: string, entries: Entries) {
  const { email, ...change } = accessIn(entries);
  if (change.roles || change.agents) await assertAffectedShown(entries, { person, ...change });
  else if (email === undefined) return;
  await client.changePerson(person, { ...change, email });
}

/** Carries only what was changed here, so that it never undoes what another admin has done meanwhile. */
function AccessFields({ person }: { person?: Person }) {
  const [before] = useState(person);
  const [roles, setRoles] = useState<PersonRole[]>(before?.roles ?? ['approver']);
  const [agents, setAgents] = useState(before?.agents ?? 'all');
  const [email, setEmail] = useState(before?.email ?? '');
  const change: Omit<PersonChange, 'email'> = {
    roles: roles === before?.roles ? undefined : roles,
    agents: agents === before?.agents || onlyReads(roles) ? undefined : agents,
  };
  const limit = before && before.agents !== 'all' ? before.agents : [];
  return (
    <>
      <Carried value={{ ...change, email: email === (before?.email ?? '') ? undefined : email }} />
      <Field label="Email" hint="Optional. For mail, and for a runner to name them as a task's owner.">
        <input
          type="email"
          value={email}
          onChange={({ target }) => setEmail(target.value)}
          autoComplete="off"
        />
      </Field>
      <fieldset disabled={Boolean(before?.identity)}>
        <legend>{before?.identity ? "Roles, from the company's provider" : 'Roles'}</legend>
        {(Object.keys(ROLES) as PersonRole[]).map((role) => (
          <label key={role} className="option">
            <input
              type="checkbox"
              checked={roles.includes(role)}
              onChange={() => setRoles(toggled(roles, role))}
            />
            <span>
              {role}
              <small>{ROLES[role]}</small>
            </span>
          </label>
        ))}
      </fieldset>
      {onlyReads(roles) ? (
        <small>An auditor reads every agent, and cannot be limited to some.</small>
      ) : (
        <>
          <fieldset className="picker">
            <legend>Decides for</legend>
            <label>
              <input type="radio" name="reach" checked={agents === 'all'} onChange={() => setAgents('all')} />
              All agents
            </label>
            <label>
              <input type="radio" name="reach" checked={agents !== 'all'} onChange={() => setAgents(limit)} />
              Only some
            </label>
          </fieldset>
          {agents !== 'all' && <Picker legend="Agents" of="agents" picked={agents} setPicked={setAgents} />}
        </>
      )}
      {before && (change.roles || change.agents) && !faultOf(change) && (
        <Affected by={{ person: before.name, ...change }} />
      )}
    </>
  );
}

export function People() {
  const people = usePages(['settings', 'people'], (cursor) => client.listPeople({ cursor }));
  return (
    <>
      <PageHead title="People" about="Who may decide, read the log, or run this workspace.">
        <AdminOnly>
          <Action label="Add person" title="Add a person" look="primary" send={add} result={(wayIn) => wayIn}>
            <Field label="Name">
              <input name="name" required autoComplete="off" />
            </Field>
            <AccessFields />
            <WayInFields />
          </Action>
        </AdminOnly>
      </PageHead>
      <Table
        of={people}
        columns={{
          Name: (person) => <PersonName person={person} />,
          Roles: ({ roles }) => (
            <span className="row labels">
              {roles.map((role) => (
                <Chip key={role}>{role}</Chip>
              ))}
            </span>
          ),
          Agents: reachOf,
          Added: ({ createdAt }) => <Moment time={createdAt} />,
          Actions: (person) => (
            <AdminOnly>
              <WayInAction person={person} />
              <Edit what={person.name} send={(entries) => edit(person.name, entries)}>
                <AccessFields person={person} />
              </Edit>
              <Remove
                what={person.name}
                effect={`Their tokens are revoked. What they decided stays in the log. ${NAME_IS_SPENT}`}
                plan={{ person: person.name }}
                send={() => client.removePerson(person.name)}
              />
            </AdminOnly>
          ),
        }}
      />
    </>
  );
}
