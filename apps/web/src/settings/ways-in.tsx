// How a person gets in: an invitation, a token or company sign-in.
import type { Person } from '@holdpoint/client';
import type { Invitation, NewPerson } from '@holdpoint/contracts';
import { isLoopback } from '@holdpoint/contracts/loopback';
import type { ReactNode } from 'react';
import { client } from '../api/client';
import { useCompany } from '../api/company';
import { Action } from '../ui/dialog';
import type { Entries } from '../ui/form';
import { Callout, Chip, Copyable } from '../ui/parts';
import { QrCode } from '../ui/qr-code';
import { Text } from '../ui/text';
import { Moment } from '../ui/time';
import { Remove, shownOnce } from './shared';

const WAYS = {
  company: ['Company sign-in', 'They are known by their email. Their roles then come from the provider.'],
  invitation: ['An invitation', 'A link and a QR code that sign them in, once.'],
  token: ['A token', 'For a script or an application.'],
};

export function WayInFields() {
  const company = useCompany();
  const ways = Object.entries(WAYS).filter(([way]) => company || way !== 'company');
  return (
    <fieldset key={ways.length}>
      <legend>Gets in by</legend>
      {ways.map(([way, [name, about]], index) => (
        <label key={way} className="option">
          <input type="radio" name="way" value={way} defaultChecked={index === 0} />
          <span>
            {name}
            <small>{about}</small>
          </span>
        </label>
      ))}
    </fieldset>
  );
}

/** Adds them, and returns what to hand over. */
export async function addWithWayIn(person: NewPerson, entries: Entries): Promise<ReactNode> {
  const way = entries.text('way');
  if (way === 'token') return shownOnce(await client.addPerson(person));
  if (way === 'company' && !person.email)
    throw new Error('Give their email. Company sign-in knows them by it.');
  const { name, ...fields } = person;
  await client.createPerson(name, fields);
  if (way === 'invitation') return <Invited name={name} {...await client.invitePerson(name)} />;
  return (
    <>
      <p>They can sign in here, if one of their groups at the provider gives a role:</p>
      <Copyable text={location.origin} label="the address" />
    </>
  );
}

function Invited({ name, url, expiresAt }: Invitation & { name: string }) {
  return (
    <>
      <div className="row bot">
        <QrCode text={url} label="A QR code of the invitation" />
        <p>
          <Text of={`Whoever accepts it first is signed in as ${name}.`} /> It works until{' '}
          <Moment time={expiresAt} />, and is shown only this once.
        </p>
      </div>
      <Copyable text={url} label="the link" />
      {isLoopback(new URL(url).hostname) && (
        <Callout tone="warning" icon="warning">
          This address opens only on this machine. For a phone or a colleague, set HOLDPOINT_PUBLIC_URL on the
          server.
        </Callout>
      )}
    </>
  );
}

export function WayInAction({ person: { name, identity } }: { person: Person }) {
  return identity ? (
    <Remove
      label="Detach"
      what={name}
      effect="For someone who has a new account at the provider. Their sessions, tokens and chat links end, and the next account to sign in with their email becomes them. To keep someone out, remove them."
      send={() => client.detachPerson(name)}
    />
  ) : (
    <Action
      label="Invite"
      title={`Invite ${name}`}
      look="quiet"
      send={() => client.invitePerson(name)}
      result={(invitation) => <Invited name={name} {...invitation} />}
    >
      <p>
        Makes a link that signs them in on one device, for 90 days. An earlier one that is unused stops
        working.
      </p>
    </Action>
  );
}

export function PersonName({ person: { name, email, identity, suspended } }: { person: Person }) {
  return (
    <div className="person">
      <span>
        <Text of={name} />{' '}
        {suspended ? <Chip tone="warning">suspended</Chip> : identity && <Chip>company</Chip>}
      </span>
      {email && email !== name && <Text as="small" of={email} />}
      {suspended && <small>{suspended}</small>}
    </div>
  );
}
