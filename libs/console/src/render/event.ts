import type { LoggedEvent } from '@holdpoint/contracts';
import { writeJson } from '@holdpoint/contracts/json';
import { indented, margin, quoted } from '../text/layout';
import { bad, faint, good, idOf, type Line, line, type Part, warning } from '../text/line';
import { askSummary } from './ask';
import { completed, decided, delivered, expired, withdrawn } from './fate';
import { everyTaskIn, scopeOf } from './grants';
import { changesOf } from './restart';
import { answeredAtTerminal } from './terminal';
import { byWhom, nameOf, taskName, utcClock, whyWithdrawn } from './words';

type Told = [what: Part, quote?: string | null];

/** From Holdpoint itself, and never from a person or an agent. */
export const notice = (...parts: Part[]): Line => line(margin(warning('System: ')), ...parts);

/** An event as a line of the feed, with any text that came with it. Empty for one that a person has no use for. */
export function eventLines(event: LoggedEvent, clock = utcClock): Line[] {
  const told = aboutGate(event) ?? aboutTask(event);
  if (!told) return [];
  const [what, quote] = told;
  const time = margin(faint(`${clock(event.time)} `));
  return [line(time, what), ...(quote ? indented(quoted(quote), 10) : [])];
}

function aboutGate({ type, subject, data }: LoggedEvent): Told | null {
  const gate = line('gate ', idOf({ id: subject }), ' ');
  switch (type) {
    case 'holdpoint.gate.requested.v1':
      return [line(gate, `asked by agent ${data.agent}: `, askSummary(data.ask))];
    case 'holdpoint.gate.reviewed.v1': {
      const { verdict, reason } = data.review;
      return [
        line(gate, verdict === 'none' ? 'got no verdict from a model' : `reviewed by a model: ${verdict}`),
        reason,
      ];
    }
    case 'holdpoint.gate.voted.v1':
      return [line(gate, `got a vote ${byWhom(data.vote)}`), data.vote.note];
    case 'holdpoint.gate.vote-dropped.v1':
      return [
        notice(
          gate,
          `lost the vote of ${nameOf(data.voter)}, who may no longer decide it${data.coverFor ? ` for ${data.coverFor.name}` : ''}`,
        ),
      ];
    case 'holdpoint.gate.quorum-raised.v1':
      return [notice(gate, `needs ${data.quorum} approvals`), data.reason];
    case 'holdpoint.gate.stuck.v1':
      return [notice(gate, bad('is stuck'), ': nobody can approve it'), data.reason];
    case 'holdpoint.gate.unstuck.v1':
      return [notice(gate, 'is no longer stuck')];
    case 'holdpoint.gate.reminded.v1':
      return [notice(gate, 'is still waiting')];
    case 'holdpoint.gate.escalated.v1':
      return [notice(gate, `was escalated to ${data.to.join(', ')}`)];
    case 'holdpoint.gate.reassigned.v1':
      return [line(gate, `reassigned to ${data.approvers.join(', ')} ${byWhom(data)}`), data.reason];
    case 'holdpoint.gate.decided.v1': {
      const { note, suggest } = data.decision;
      const quote = [suggest && writeJson(suggest), note].filter(Boolean).join('\n');
      return [line(gate, decided(data.decision), suggest && ', with an offer'), quote];
    }
    case 'holdpoint.gate.offer-taken.v1':
      return [line(gate, 'had its offer taken, in gate ', idOf({ id: data.takenBy }))];
    case 'holdpoint.gate.offer-withdrawn.v1': {
      const { reason } = data.withdrawal;
      return [
        notice(
          gate,
          `lost its offer: ${reason === 'unclaimed' ? 'it was not taken in time' : whyWithdrawn(reason)}`,
        ),
      ];
    }
    case 'holdpoint.gate.expired.v1':
      return [notice(gate, expired())];
    case 'holdpoint.gate.withdrawn.v1': {
      // The next event says what the answer was.
      if (data.withdrawal.reason === 'answered_at_terminal') return null;
      const what = line(gate, withdrawn(data.withdrawal));
      return [data.withdrawal.by.type === 'system' ? notice(what) : what, data.withdrawal.note];
    }
    case 'holdpoint.gate.claimed.v1':
      return [line(gate, 'claimed by its runner')];
    case 'holdpoint.gate.completed.v1':
      return [line(gate, completed(data.outcome)), data.outcome.summary];
    case 'holdpoint.gate.answered-at-terminal.v1':
      return [line(gate, answeredAtTerminal(data.answer)), data.answer.outcome?.summary ?? data.answer.note];
    case 'holdpoint.card.reported.v1':
      return data.delivery.status === 'failed' ? [notice(gate, 'card on ', delivered(data.delivery))] : null;
    case 'holdpoint.workspace.restored.v1':
      return [notice('a backup was restored, so open gates are withdrawn and grants end')];
    case 'holdpoint.decision.refused.v1': {
      const why = ` ${byWhom(data)} was refused: ${data.reason}`;
      return [notice('a decision on gate ', idOf({ id: data.gateId }), why)];
    }
    default:
      return null;
  }
}

function aboutTask({ type, subject, data }: LoggedEvent): Told | null {
  const task = line('task ', idOf('task' in data ? data.task : { id: subject }), ' ');
  switch (type) {
    case 'holdpoint.task.started.v1':
      return [line(task, `started by agent ${data.agent}: `, taskName(data.task, 50))];
    case 'holdpoint.task.stopped.v1':
      return [line(task, bad('stopped'), ` ${byWhom(data)}`), data.note];
    case 'holdpoint.task.restarted.v1': {
      const { restart } = data;
      const what = restart?.from ? `taken over from agent ${restart.from.agent}` : 'restarted';
      return [notice(task, good(what), ` ${byWhom(data)}`, restart && changesOf(restart)), data.note];
    }
    case 'holdpoint.task.handed-over.v1':
      return [
        notice(task, `handed to agent ${data.restart.agent} ${byWhom(data)}`, changesOf(data.restart)),
        data.note,
      ];
    case 'holdpoint.task.ended.v1':
      return [line(task, `ended ${byWhom(data)}`), data.note];
    case 'holdpoint.task.messaged.v1': {
      const { from, text } = data.message;
      if (from.type === 'system') return [notice(task, 'has a notice'), text];
      return [
        line(task, `has ${from.type === 'agent' ? 'a question' : 'a message'} from ${nameOf(from)}`),
        text,
      ];
    }
    case 'holdpoint.grant.given.v1':
      return [line(task, `has a grant from ${nameOf(data.grant.by)} for `, scopeOf(data.grant.scope))];
    case 'holdpoint.lasting-grant.given.v1': {
      const { by, project, scope } = data.grant;
      return [
        line(
          'grant ',
          idOf(data.grant),
          ` given by ${nameOf(by)} `,
          everyTaskIn(data.agent, project),
          ': ',
          scopeOf(scope),
        ),
      ];
    }
    case 'holdpoint.lasting-grant.ended.v1':
      return [
        line(
          'grant ',
          idOf({ id: data.grantId }),
          ` of agent ${data.agent} ended ${byWhom(data)}: ${data.reason.replace('_', ' ')}`,
        ),
      ];
    case 'holdpoint.grant.ended.v1':
      return [line(task, 'lost grant ', idOf({ id: data.grantId }), `: ${data.reason.replace('_', ' ')}`)];
    default:
      return null;
  }
}
