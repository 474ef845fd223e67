import { hasMask, LIMITS, type LoggedRestart } from '@holdpoint/contracts';
import type { Refusal, RestartTask, TakeOver } from './commands';
import type { Draft } from './draft';
import { configAfter } from './evolve-task';
import { refuse } from './refusals';
import type { TaskState } from './state';
import { stopTask } from './task';

const LONGEST_MASK = 49;

/** Where named masks would not have fitted a prompt's limit, they were written as stars. */
const mayHaveStarMasks = (prompt: string) =>
  prompt.length + (prompt.match(/\*{1,3}/g)?.length ?? 0) * LONGEST_MASK > LIMITS.userRequestLength &&
  prompt.includes('*');

/** For a gate's `userRequest`. */
export const isMaskedPrompt = (prompt: string): boolean => hasMask(prompt) || mayHaveStarMasks(prompt);

export function restartTask(draft: Draft, command: RestartTask): Refusal | void {
  const { task } = draft;
  const restart = termsOf(task, command);
  if ('code' in restart) return restart;
  const isHandOver = restart.agent !== task.agent;

  if (task.status === 'active') {
    const hold = task.turn?.gates.find(({ id, status }) => id === task.haltedBy && status === 'pending');
    if (hold || !task.haltedBy) {
      // This is also a repeat of a restart whose answer was lost.
      if (restart.changed.length === 0 && !isHandOver) return;
      return hold
        ? refuse('not_settled', 'Decide the safety hold first, and then restart the task.', hold)
        : refuse('conflict', 'The task is running, so nothing was changed. Stop it, and then restart it.');
    }
  }
  // A coding agent lifts its own stop when its user types a new prompt, which is other work.
  const isOwnLift = command.by.type === 'agent' && restart.changed.length === 0;
  if (task.restart && task.restart.agent !== task.agent && !isOwnLift) {
    const { agent, taskId } = task.restart;
    return refuse(
      'conflict',
      `It was already handed to agent ${agent}. Stop and restart the task ${taskId}.`,
    );
  }
  // A halted run's approvals and grants are not the next one's. An ended task's runner could open it again.
  if (task.status === 'active' || isHandOver) stopTask(draft, { by: command.by, via: command.via });
  const type = isHandOver ? 'holdpoint.task.handed-over.v1' : 'holdpoint.task.restarted.v1';
  draft.onTask(type, { ...draft.act(command, command.note), restart });
}

/** The new task keeps the owner, or a hand-over would lift the owner bar. */
export function takeOver(draft: Draft, { from, key }: TakeOver): void {
  const { by, via, note, at: _at, ...terms } = from.restart!;
  const { agent, taskId: id } = terms;
  const { title, owner, unattended, config } = from;
  draft.record({
    type: 'holdpoint.task.started.v1',
    subject: id,
    time: draft.now,
    data: { agent, task: { id, key, title }, owner, unattended, config: configAfter(config, terms) },
  });
  const restart = { ...terms, from: { agent: from.agent, taskId: from.id } };
  draft.onTask('holdpoint.task.restarted.v1', { ...draft.act({ by, via }, note), restart });
}

/** What is sent back as it was shown is no change, so a form may be filled with masked values. */
function termsOf(task: TaskState, command: RestartTask): LoggedRestart | Refusal {
  const { earlierPrompt = null, handTo = { agent: task.agent, taskId: task.id } } = command;
  const prompt = command.prompt === earlierPrompt ? undefined : command.prompt;
  const earlier = new Map(Object.entries(task.config));
  const changes = Object.entries(command.config ?? {}).filter(
    ([name, value]) => value !== (earlier.get(name) ?? null),
  );

  const hadStars = earlierPrompt !== null && mayHaveStarMasks(earlierPrompt);
  const field =
    hasMask(prompt) || (hadStars && prompt?.includes('***'))
      ? 'prompt'
      : changes.flatMap(([name, value]) => (hasMask(value) ? `config.${name}` : []))[0];
  if (field) {
    return refuse(
      'invalid_request',
      `${field} has a mask in it, which stands for a secret that Holdpoint does not have. Take the mask out, or leave ${field} as it was.`,
    );
  }

  const entries = [...new Map([...earlier, ...changes])].filter(
    (entry): entry is [string, string] => entry[1] !== null,
  );
  if (entries.length > LIMITS.taskConfigEntries) {
    const detail = `The config would have over ${LIMITS.taskConfigEntries} entries. Remove some, with null.`;
    return refuse('invalid_request', detail);
  }
  const kept = task.prompt;
  const isWithheld =
    prompt === undefined && !!kept && 'gateId' in kept && (!earlierPrompt || isMaskedPrompt(earlierPrompt));
  const source = prompt === undefined ? (isWithheld ? null : kept) : { text: prompt };
  return {
    ...(source && ('text' in source ? { prompt: source.text } : { promptFrom: source.gateId })),
    config: Object.fromEntries(entries.filter(([, value]) => !hasMask(value))),
    agent: handTo.agent,
    taskId: handTo.taskId,
    from: null,
    changed: [...(prompt === undefined ? [] : ['prompt']), ...changes.map(([name]) => `config.${name}`)],
    withheld: [
      ...(isWithheld ? ['prompt'] : []),
      ...entries.flatMap(([name, value]) => (hasMask(value) ? `config.${name}` : [])),
    ],
  };
}
