import type { RestartRequest, Task } from '@holdpoint/client';
import { partsOf } from '@holdpoint/console';
import { hasMask } from '@holdpoint/contracts/json';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { Link, useSearchParams } from 'wouter';
import { client, gatePath } from '../api/client';
import { useRole } from '../api/session';
import { useNames } from '../settings/picker';
import { ActionDialog } from '../ui/dialog';
import { Field } from '../ui/form';
import { Callout, Failure } from '../ui/parts';
import { Quote, Text } from '../ui/text';
import { Ago } from '../ui/time';

const OWN_COPY = 'Left as it is, it is not sent, and the runner needs its own copy.';

export const isHandedOver = ({ restart, agent }: Task): boolean => !!restart && restart.agent !== agent;
const pendingHold = ({ turn, haltedBy }: Task) =>
  turn?.gates.find(({ id, status }) => id === haltedBy && status === 'pending');
export const mayRestart = (task: Task): boolean =>
  !isHandedOver(task) && (task.status === 'stopped' || (!!task.haltedBy && !pendingHold(task)));

/** The button, and its form. `?restart` opens that at once, for the link from a safety hold. */
export function RestartAction(props: { task: Task; onRestarted: (task: Task, note?: string) => void }) {
  const [params, setParams] = useSearchParams();
  const [isOpen, setOpen] = useState(params.has('restart'));
  const close = () => {
    setOpen(false);
    setParams({}, { replace: true });
  };
  return (
    <>
      <button type="button" className="primary" onClick={() => setOpen(true)}>
        Restart
      </button>
      {isOpen && <RestartDialog {...props} onClose={close} onSent={() => setParams({}, { replace: true })} />}
    </>
  );
}

/** Only what was edited is sent, so nothing that was shown with a mask goes back by itself. */
function RestartDialog(props: {
  task: Task;
  onRestarted: (task: Task, note?: string) => void;
  onSent: () => void;
  onClose: () => void;
}) {
  const { id, agent, config } = props.task;
  const earlier = useQuery({ queryKey: [id, 'prompt'], queryFn: () => client.getTaskPrompt(id), gcTime: 0 });
  const [changes, setChanges] = useState<RestartRequest>({});
  const change = (more: RestartRequest) => setChanges({ ...changes, ...more });
  const isAdmin = useRole('admin');
  const prompt = changes.prompt ?? earlier.data?.prompt ?? '';
  return (
    <ActionDialog
      label="Restart"
      title="Restart this task"
      onClose={props.onClose}
      send={async (entries) => {
        const note = entries.optional('note');
        const task = await client.restartTask(id, { ...changes, prompt: changes.prompt || undefined, note });
        props.onRestarted(task, note);
        props.onSent();
      }}
    >
      <p>Its runner is told to start again with these. Withdrawn gates and ended grants do not come back.</p>
      <Field
        label="Prompt"
        hint={
          earlier.data?.masked
            ? `A secret in it was masked. ${OWN_COPY} To change it, take the masks out.`
            : undefined
        }
      >
        <textarea
          rows={5}
          value={prompt}
          required={!!earlier.data?.prompt}
          readOnly={earlier.isPending}
          placeholder={earlier.data && 'The task has stated none'}
          onChange={({ target }) => change({ prompt: target.value })}
        />
      </Field>
      <Failure error={earlier.error} />
      {Object.entries(config).map(([name, value]) => (
        <Field key={name} label={name} hint={hasMask(value) ? `Masked. ${OWN_COPY}` : undefined}>
          <input
            defaultValue={value}
            maxLength={1024}
            autoComplete="off"
            autoCapitalize="off"
            placeholder="Removed"
            onChange={({ target }) =>
              change({ config: { ...changes.config, [name]: target.value.trim() || null } })
            }
          />
        </Field>
      ))}
      {isAdmin && (
        <AgentField own={agent} chosen={changes.agent ?? agent} choose={(agent) => change({ agent })} />
      )}
      <Field label="Note for the agent (optional)">
        <input name="note" maxLength={10_000} autoComplete="off" />
      </Field>
    </ActionDialog>
  );
}

function AgentField({
  own,
  chosen,
  choose,
}: {
  own: string;
  chosen: string;
  choose: (name: string) => void;
}) {
  const { data: names = [] } = useNames('agents');
  const hint = `${chosen} gets a task of its own, with this prompt and config. This one stays stopped.`;
  return (
    <Field label="Agent" hint={chosen === own ? undefined : hint}>
      <select value={chosen} onChange={({ target }) => choose(target.value)}>
        {[...new Set([own, ...names])].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </Field>
  );
}

/** Why the task needs a restart, or what its last one gave it. */
export function RestartCallout({ task }: { task: Task }) {
  const { restart, haltedBy } = task;
  if (haltedBy)
    return (
      <Callout tone="bad" icon="warning">
        <p>
          A <Link href={gatePath({ id: haltedBy, task })}>safety hold</Link> halted its run, which cannot
          resume. {pendingHold(task) ? 'Decide the hold, and then restart the task.' : 'Restart it to go on.'}
        </p>
      </Callout>
    );
  // An agent that only lifts its own stop, as a coding agent does at a typed prompt, runs no earlier prompt.
  if (!restart || (restart.by.type === 'agent' && restart.changed.length === 0)) return null;
  const { from, by, withheld } = restart;
  const other = from ?? (isHandedOver(task) ? restart : null);
  return (
    <Callout tone="plain" icon="check">
      <p>
        {other ? (
          <>
            {from ? 'Taken over from' : 'Handed to'}{' '}
            <Link href={`/tasks/${other.taskId}`}>agent {other.agent}</Link>
          </>
        ) : (
          'Restarted'
        )}
        <Text of={` by ${by.name}`} />, <Ago time={restart.at} />.
      </p>
      <Quote of={restart.prompt} />
      {withheld.length > 0 && (
        <Text as="p" of={`Not sent to its runner, as masked or erased: ${partsOf(withheld)}.`} />
      )}
    </Callout>
  );
}
