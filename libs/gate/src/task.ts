import type { EventData, Grant } from '@holdpoint/contracts';
import type { CommandOf, Origin, Refusal, StartTask } from './commands';
import type { Draft } from './draft';
import { refuse } from './refusals';

type Noted = Origin & { note?: string };

/** Leaves the task active, unless a person has stopped it. */
export function startTask(draft: Draft, command: StartTask): Refusal | void {
  const { taskId, task } = command;
  if (!draft.hasTask) {
    return draft.record({
      type: 'holdpoint.task.started.v1',
      subject: taskId,
      time: draft.now,
      data: {
        agent: command.by.name,
        task: { id: taskId, key: task.key, title: task.title || null },
        owner: task.owner ?? command.defaultOwner,
        unattended: task.unattended ?? false,
        ...(task.config && { config: task.config }),
      },
    });
  }
  const { stop } = draft.task;
  if (!stop) return reopen(draft, command);
  const note = stop.note ? ` Their note: ${stop.note}\n` : ' ';
  return refuse(
    'task_stopped',
    `${stop.by.name} stopped this task.${note}It may ask again after POST /v1/tasks/${taskId}/restart.`,
  );
}

export function stopTask(draft: Draft, command: Noted): void {
  if (draft.task.status === 'stopped') return;
  draft.onTask('holdpoint.task.stopped.v1', draft.act(command, command.note));
  for (const { id } of draft.openGates()) draft.withdraw(id, 'task_stopped', command, command.note);
  endGrants(draft, 'task_stopped', command);
}

function reopen(draft: Draft, origin: Origin): void {
  if (draft.task.status === 'ended') draft.onTask('holdpoint.task.restarted.v1', draft.act(origin));
}

/** A stopped task stays stopped: a request opens an ended task again, which would undo the stop. */
export function endTask(draft: Draft, command: Noted): void {
  if (draft.task.status !== 'active') return;
  draft.onTask('holdpoint.task.ended.v1', draft.act(command, command.note));
  for (const { id } of draft.openGates()) draft.withdraw(id, 'agent_ended', command, command.note);
  endGrants(draft, 'task_ended', command);
}

export function sendMessage(
  draft: Draft,
  { messageId, by, via, text, replyTo, masked }: CommandOf<'message'>,
): void {
  const message = { id: messageId, from: by, via, text, replyTo: replyTo ?? null, masked, at: draft.now };
  draft.onTask('holdpoint.task.messaged.v1', { message });
}

export function revokeGrant(draft: Draft, command: CommandOf<'revoke'>): Refusal | void {
  const isNamed = ({ id }: Grant) => id === command.grantId;
  if (!draft.task.grants.some(isNamed))
    return refuse('not_found', 'The task has no such grant. It may have ended already.');
  endGrants(draft, 'revoked', command, isNamed);
}

export function changePolicy(draft: Draft, command: CommandOf<'changePolicy'>): void {
  const { pin, by, via } = command;
  if (pin === draft.task.pinnedPolicyVersion) return;
  if (pin !== undefined) draft.onTask('holdpoint.task.pinned.v1', { policyVersion: pin, by, via });
  const changed = new Set(command.changedGateIds);
  for (const { id } of draft.openGates()) if (changed.has(id)) draft.withdraw(id, 'policy_changed', command);
  endGrants(draft, 'policy_changed', command);
}

/** Any approval may have been spent, and any grant revoked, in the part of the log that is gone. */
export function restore(draft: Draft, origin: Origin): void {
  for (const { id } of draft.openGates()) draft.withdraw(id, 'restored', origin);
  endGrants(draft, 'restored', origin);
}

export function endGrants(
  draft: Draft,
  reason: EventData<'holdpoint.grant.ended.v1'>['reason'],
  { by, via }: Origin,
  which: (grant: Grant) => boolean = () => true,
): void {
  for (const { id } of draft.task.grants.filter(which)) {
    draft.onTask('holdpoint.grant.ended.v1', { grantId: id, reason, by, via });
  }
}
