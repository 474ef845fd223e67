import type { NotificationChange, Notifications as Choices, Surface } from '@holdpoint/contracts';
import { useMutation, useQuery } from '@tanstack/react-query';
import { Link } from 'wouter';
import { client } from '../api/client';
import { queries, useChange } from '../api/queries';
import { useMe, useRole } from '../api/session';
import { useStore } from '../api/store';
import { thisDevice, turnPushOff, turnPushOn, whyNoPush } from '../push/device';
import { Awaited, Chip, Failure, PageHead, Section } from '../ui/parts';
import { Text } from '../ui/text';
import { Moment } from '../ui/time';
import { Remove } from './shared';

const GATES = {
  mine: ['Mine', 'Those that name you, and those in your own tasks'],
  all: ['All that I may decide', 'Also those that any approver may decide'],
} as const;

type Change = (change: NotificationChange) => void;

const queryKey = ['settings', 'notifications'];

export function Notifications() {
  const { data, error } = useQuery({
    queryKey,
    queryFn: () => client.getNotifications(),
  });
  // In turn, so that a second choice is not dropped while the first is on its way.
  const change = useMutation({
    scope: { id: 'notifications' },
    mutationFn: (body: NotificationChange) => client.changeNotifications(body),
    onSuccess: (chosen) => queries.setQueryData(queryKey, chosen),
  });
  return (
    <>
      <PageHead
        title="Notifications"
        about="Where you hear that an agent is waiting. The inbox always has every gate."
      />
      <Failure error={change.error} />
      {data ? <Chosen choices={data} change={change.mutate} /> : <Awaited error={error} />}
    </>
  );
}

function Chosen({ choices, change }: { choices: Choices; change: Change }) {
  return (
    <>
      <Section title="Where">
        {choices.surfaces.map((surface) => (
          <SurfaceCard key={surface.name} {...{ surface, choices, change }} />
        ))}
        <small>
          To decide from a chat, <Link href="/settings/chat">link an account</Link>.
        </small>
      </Section>
      <fieldset>
        <legend className="label">Which gates</legend>
        {(['mine', 'all'] as const).map((gates) => (
          <label key={gates} className="option">
            <input
              type="radio"
              name="gates"
              checked={choices.gates === gates}
              onChange={() => change({ gates })}
            />
            <span>
              {GATES[gates][0]}
              <small>{GATES[gates][1]}</small>
            </span>
          </label>
        ))}
      </fieldset>
    </>
  );
}

function SurfaceCard({ surface, choices, change }: { surface: Surface; choices: Choices; change: Change }) {
  const { name, isOn, reaches, obstacle } = surface;
  const title = name.charAt(0).toUpperCase() + name.slice(1);
  const test = useChange(() => client.testNotifications(name));
  const hasDevices = useRole('approver') && name === 'push' && choices.pushKey !== null;
  return (
    <div className="card stack tight" role="group" aria-label={title}>
      <div className="row apart">
        <label className="switch">
          <input type="checkbox" checked={isOn} onChange={() => change({ [isOn ? 'off' : 'on']: [name] })} />
          <strong>{title}</strong>
        </label>
        {!obstacle && ['email', 'push'].includes(name) && (
          <button disabled={test.isPending} onClick={() => test.mutate()}>
            Send a test
          </button>
        )}
      </div>
      {hasDevices ? (
        <Devices devices={choices.devices} pushKey={choices.pushKey!} />
      ) : (
        <p className="faint">
          <Text of={obstacle ?? reaches.join(', ')} />
        </p>
      )}
      <Failure error={test.error} />
      {test.isSuccess && <small role="status">Sent.</small>}
    </div>
  );
}

function Devices({ devices, pushKey }: Pick<Choices, 'devices'> & { pushKey: string }) {
  const me = useMe();
  const here = useStore(thisDevice)?.id;
  const add = useChange(async () => {
    await turnPushOn(me.id, pushKey);
    await client.changeNotifications({ on: ['push'] });
  });
  return (
    <>
      {devices.map(({ id, name, addedAt }) => (
        <div key={id} className="row apart">
          <span>
            <Text of={name} /> {id === here && <Chip tone="good">this device</Chip>}{' '}
            <small>
              <Moment time={addedAt} />
            </small>
          </span>
          <Remove
            what={name}
            effect="It gets no more pushes."
            send={() => client.removeChatLink(id).then(() => (id === here ? turnPushOff() : undefined))}
          />
        </div>
      ))}
      {!devices.some(({ id }) => id === here) &&
        (whyNoPush ? (
          <p className="faint">{whyNoPush}</p>
        ) : (
          <div>
            <button className="primary" disabled={add.isPending} onClick={() => add.mutate()}>
              Get pushes on this device
            </button>
          </div>
        ))}
      <Failure error={add.error} />
    </>
  );
}
