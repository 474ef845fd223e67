import type { Task } from '@holdpoint/client';
import { byWhom, scopeOf, taskName, textOf, wasTaskNoteMasked } from '@holdpoint/console';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { Link } from 'wouter';
import { client, isProblem } from '../api/client';
import { useChange, usePages } from '../api/queries';
import { useRole } from '../api/session';
import { Timeline } from '../gate/timeline';
import { GateTable } from '../history/gate-table';
import { Commit } from '../ui/commit';
import { Action } from '../ui/dialog';
import { type Entries, Field } from '../ui/form';
import { Awaited, Callout, Empty, Fact, Failure, MaskedNotice, Section, useTitle } from '../ui/parts';
import { Quote, Spans, Text } from '../ui/text';
import { Ago, Moment } from '../ui/time';
import { Composer } from './composer';
import { DelegateWaits, receiptEntry, Receipts, useReceipts } from './delegations';
import { isHandedOver, mayRestart, RestartAction, RestartCallout } from './restart';
import { TaskState } from './tasks-page';

export function TaskPage({ id }: { id: string }) {
  const { data: task, error } = useQuery({ queryKey: [id, 'task'], queryFn: () => client.getTask(id) });
  const events = usePages([id, 'events'], (cursor) => client.listTaskEvents(id, { cursor }));
  const waiting = usePages([id, 'pending'], (cursor) =>
    client.listGates({ taskId: id, status: 'pending', cursor }),
  );
  const receipts = useReceipts(id);
  const idle = receipts.items?.some(({ status }) => status === 'pending')
    ? 'Only its delegates wait.'
    : 'This task waits for nobody.';
  const maySteer = useRole('approver');
  const isErased = isProblem(error, 'erased');
  useTitle(task && !isErased ? textOf(taskName(task)) : 'Task');
  if (isErased)
    return (
      <Empty icon="shield" title="This task was erased">
        <p>An admin removed it, with all its gates. The log keeps who did that, and why.</p>
      </Empty>
    );
  if (!task)
    return (
      <div className="page">
        <Awaited error={error} />
      </div>
    );

  return (
    <div className="page">
      <Link href="/tasks" className="back">
        ← Tasks
      </Link>
      <div className="gate">
        <div className="page-head">
          <div className="row">
            <Text as="h1" of={task.title || task.key} />
            <TaskState task={task} />
          </div>
          {maySteer && <Steering task={task} />}
        </div>
        <div className="stack main">
          <RestartCallout task={task} />
          {task.stop && !isHandedOver(task) && (
            <Callout tone="bad" icon="pause">
              <p>
                <Text of={`Stopped ${byWhom(task.stop)}`} />, <Ago time={task.stop.at} />. It cannot ask until
                it is restarted.
              </p>
              <Quote of={task.stop.note} />
            </Callout>
          )}
          <DelegateWaits pending={waiting.items} />
          {maySteer && <Composer taskId={id} />}
          <Section title="Waiting">
            <GateTable of={waiting} isBrief empty={<p className="faint">{idle}</p>} />
          </Section>
          <Receipts of={receipts} />
          <Section title="Live feed">
            <Timeline of={events} within="task" others={receipts.items?.map(receiptEntry)} />
          </Section>
        </div>
        <div className="side">
          <Grants task={task} maySteer={maySteer} />
          <TaskFacts task={task} />
        </div>
      </div>
    </div>
  );
}

function Steering({ task }: { task: Task }) {
  const [wasMasked, setMasked] = useState(false);
  const onChanged = (changed: Task, note?: string) => setMasked(wasTaskNoteMasked(changed, note));
  const stop = async (entries: Entries) => {
    const note = entries.optional('note');
    onChanged(await client.stopTask(task.id, { note }), note);
  };
  // An open dialog goes with its button if someone else gets there first.
  return (
    <div className="row">
      {wasMasked && <MaskedNotice what="note" />}
      {mayRestart(task) && <RestartAction task={task} onRestarted={onChanged} />}
      {task.status === 'active' && (
        <Action label="Stop task" title="Stop this task" look="danger" send={stop}>
          <p>Its open gates are withdrawn, its grants end, and it cannot ask until it is restarted.</p>
          <Field label="Note for the agent (optional)">
            <input name="note" maxLength={10_000} autoComplete="off" />
          </Field>
        </Action>
      )}
    </div>
  );
}

function Grants({ task, maySteer }: { task: Task; maySteer: boolean }) {
  const revoke = useChange((grantId: string) => client.revokeGrant(task.id, grantId));
  return (
    <Section title="Grants">
      {task.grants.length === 0 && (
        <p className="faint">None. “Approve for this task” on a gate gives one.</p>
      )}
      {task.grants.map(({ id, scope, by, at }) => (
        <div key={id} className="card grant">
          <p>
            <Spans of={scopeOf(scope)} />
            <small>
              From <Text of={by.name} />, <Ago time={at} />
            </small>
          </p>
          {maySteer && (
            <Commit className="danger small" disabled={revoke.isPending} onCommit={() => revoke.mutate(id)}>
              Revoke
            </Commit>
          )}
        </div>
      ))}
      <Failure error={revoke.error} />
    </Section>
  );
}

function TaskFacts({ task }: { task: Task }) {
  const { usage, mode, pinnedPolicyVersion } = task;
  const config = Object.entries(task.config);
  return (
    <Section title="Details">
      <dl className="facts">
        <Fact name="Agent">{task.agent}</Fact>
        <Fact name="Owner">
          <Text of={task.owner} />
          {task.unattended && <small>Unattended: it cannot wait for a person</small>}
        </Fact>
        <Fact name="Key">
          <Text as="code" of={task.key} />
        </Fact>
        <Fact name="Config">
          {config.length > 0 &&
            config.map(([name, value]) => <Text key={name} as="p" of={`${name}: ${value}`} />)}
        </Fact>
        <Fact name="Started">
          <Moment time={task.startedAt} />
        </Fact>
        <Fact name="Edits">
          {mode && (mode === 'accept_edits' ? 'Accepted without asking' : 'Asks first')}
        </Fact>
        <Fact name="Policy">{pinnedPolicyVersion && `Pinned to version ${pinnedPolicyVersion}`}</Fact>
        <Fact name="Review usage">
          {usage.inputTokens.toLocaleString()} tokens in, {usage.outputTokens.toLocaleString()} out
        </Fact>
        <Fact name="Gates">
          <Link href={`/history?taskId=${task.id}`}>All in the history</Link>
        </Fact>
      </dl>
    </Section>
  );
}
