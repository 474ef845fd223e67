// The phrases that more than one view uses.
import type { Act, Actor, TaskRef, Vote, WithdrawalReason } from '@holdpoint/contracts';
import { cut } from '../text/layout';
import { faint, idOf, type Line, line, shortId } from '../text/line';

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
] as const;

export function lengthOfTime(seconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => seconds >= 2 * size) ?? ['s', 1];
  return `${Math.max(0, Math.round(seconds / size))} ${unit}`;
}

export const since = (time: string, now: Date): string =>
  lengthOfTime((now.getTime() - Date.parse(time)) / 1000);
export const until = (time: string, now: Date): string =>
  lengthOfTime((Date.parse(time) - now.getTime()) / 1000);
export const moment = (time: string): string => `${time.slice(0, 10)} ${time.slice(11, 19)} UTC`;
export const utcClock = (time: string): string => `${time.slice(11, 19)}Z`;
/** For a live feed, which is read beside the reader's own clock. */
export const localClock = (time: string): string => new Date(time).toTimeString().slice(0, 8);
export function ago(time: string, now: Date): Line {
  const length = since(time, now);
  return line(length === '0 s' ? 'just now ' : `${length} ago `, faint(`(${moment(time)})`));
}

export function nameOf({ type, name }: Actor): string {
  if (type === 'person') return name;
  const unnamed: Partial<Record<Actor['type'], string>> = {
    policy: 'policy',
    grant: 'a grant',
    system: 'System',
  };
  return unnamed[type] ?? `${type.replace('_', ' ')} ${name}`;
}

/** Who and where: `by maria via cli`. */
export function byWhom(
  act: Pick<Act, 'by' | 'via'> & Partial<Pick<Vote, 'onBehalfOf' | 'coverFor' | 'bridge' | 'offer'>>,
): string {
  const behalf = act.onBehalfOf ? ` on behalf of "${act.onBehalfOf.name}"` : '';
  const cover = act.coverFor ? ` for ${act.coverFor.name}` : '';
  const via = act.bridge
    ? ` via the bridge ${act.bridge.name}`
    : act.via === 'holdpoint'
      ? ''
      : ` via ${act.via}`;
  const offer = act.offer ? ` (offered on gate ${shortId(act.offer)})` : '';
  // The only agent that gives a verdict.
  const who = act.by.type === 'agent' && 'verdict' in act ? `the coordinator ${act.by.name}` : nameOf(act.by);
  return `by ${who}${cover}${behalf}${via}${offer}`;
}

const WITHDRAWALS: Record<WithdrawalReason, string> = {
  agent_ended: 'the agent gave it up',
  task_stopped: 'the task was stopped',
  superseded: 'a newer turn replaced it',
  runner_lost: 'its runner went away',
  call_changed: 'the call changed after it was approved',
  policy_changed: 'the policy changed',
  unclaimed: 'the approval was not claimed in time',
  restored: 'a backup was restored',
  answered_at_terminal: 'it was answered at the terminal',
};
export const whyWithdrawn = (reason: WithdrawalReason): string => WITHDRAWALS[reason] ?? reason;

export const taskName = (task: TaskRef, columns = 30): Line => cut(line(task.title || task.key), columns);

/** As a POSIX shell would need it, so that the edges of each argument can be seen. */
export const shellWords = (words: string[]): string =>
  words
    .map((word, index) =>
      /^[\w@%+=:,./-]+$/.test(word) && (index > 0 || !word.includes('='))
        ? word
        : `'${word.replaceAll("'", `'\\''`)}'`,
    )
    .join(' ');

export const namedTask = (task: TaskRef): Line => line('task ', idOf(task), ' (', taskName(task), ')');
