// On whom a gate waits, and how it ended.
import type { Decision, Delivery, Gate, Outcome, Withdrawal } from '@holdpoint/contracts';
import { BAR, field, fieldOf } from '../text/layout';
import { bad, faint, good, type Line, line, warning } from '../text/line';
import { everyTaskIn, grantGiven, lastingOffer, scopeOf, UNTIL_IT_LAPSES } from './grants';
import { ALSO_AT_TERMINAL, atTerminal, atTerminalLine } from './terminal';
import { offerLines } from './offer';
import { afterHalt } from './restart';
import { textField } from './value';
import { ago, byWhom, lengthOfTime, moment, until, whyWithdrawn } from './words';

export const decided = (decision: Decision): Line =>
  line(decision.verdict === 'approve' ? good('approved') : bad('rejected'), ` ${byWhom(decision)}`);
/** With everyone who made up the quorum. The last of them gave the decision. */
const decidedByAll = (decision: Decision, { votes }: Gate['approval']): Line =>
  decision.verdict === 'approve' && votes.length > 1
    ? line(good('approved'), ` ${votes.slice(0, -1).map(byWhom).join(', ')} and ${byWhom(decision)}`)
    : decided(decision);
export const withdrawn = (withdrawal: Withdrawal): Line =>
  line(warning('withdrawn'), ` ${byWhom(withdrawal)}: ${whyWithdrawn(withdrawal.reason)}`);
export const expired = (): Line => line(warning('expired'), ': its deadline passed with no decision');
export const completed = ({ result }: Outcome): Line => (result === 'succeeded' ? good(result) : bad(result));

export const delivered = ({ platform, to, status, detail }: Delivery): Line =>
  line(`${platform} to ${to}: `, status === 'delivered' ? status : bad(status), detail && ` (${detail})`);

/** How a gate stands, in one line. */
export function standing(gate: Gate): Line {
  const answered = atTerminal(gate);
  if (!answered) return ownStanding(gate);
  return answered.isLate ? line(ownStanding(gate), '; ', atTerminalLine(answered)) : atTerminalLine(answered);
}

function ownStanding(gate: Gate): Line {
  if (gate.withdrawal) return withdrawn(gate.withdrawal);
  if (gate.decision) return decidedByAll(gate.decision, gate.approval);
  return gate.status === 'expired' ? expired() : line(`waiting for ${awaited(gate)}`);
}

export function awaited({ awaiting, approval }: Gate): string {
  if (awaiting === 'model') return 'a reviewing model';
  const { approvers, quorum, votes, barOwner, escalate, escalatedAt, coordinator } = approval;
  if (coordinator) return `any approver or the coordinator ${coordinator}`;
  const names = approvers && [...new Set([...approvers, ...(escalatedAt && escalate ? escalate.to : [])])];
  const who = `${names?.join(' or ') ?? 'any approver'}${barOwner ? ", but not the task's owner" : ''}`;
  return quorum > 1 ? `${who} (${votes.length} of ${quorum} approvals)` : who;
}

const voteLines = ({ approval }: Gate, now: Date) =>
  approval.votes.flatMap((vote) => [
    ...field('Vote', line(good('approved'), ` ${byWhom(vote)}, `, ago(vote.at, now))),
    ...textField('', vote.note),
  ]);

export function waitingLines(gate: Gate, now: Date): Line[] {
  const { deadline, runnerSeenAt, leaseSeconds, grantOffer } = gate;
  const { escalate, escalatedAt, remindedAt, raised } = gate.approval;
  const project = lastingOffer(gate);
  const to = escalate?.to.join(', ');
  return [
    ...field('Waiting for', awaited(gate), raised && faint(raised)),
    ...field('Terminal', gate.terminal?.mayAnswer && ALSO_AT_TERMINAL),
    ...field('Stuck', gate.stuck && bad(gate.stuck), gate.stuck && 'An admin can reassign or reject it.'),
    ...field(
      'You',
      gate.barred?.approve && warning(gate.barred.approve),
      gate.barred?.coverFor && `cover for ${gate.barred.coverFor}, who is away`,
    ),
    ...voteLines(gate, now),
    ...field('Cards', ...(gate.deliveries ?? []).map(delivered)),
    ...field('Reminded', remindedAt && ago(remindedAt, now)),
    ...field(
      'Escalation',
      escalate &&
        (escalatedAt
          ? line(`to ${to}, `, ago(escalatedAt, now))
          : `to ${to} after ${lengthOfTime(escalate.afterSeconds)}`),
    ),
    ...field('Grant', grantOffer && line('on offer for the rest of this task: ', scopeOf(grantOffer))),
    ...field(
      'Always',
      project && line('the same is on offer ', everyTaskIn(gate.agent, project), `, ${UNTIL_IT_LAPSES}`),
    ),
    ...field(
      'Deadline',
      deadline
        ? line(`expires in ${until(deadline, now)} `, faint(`(${moment(deadline)})`))
        : 'none: it holds until it is decided',
    ),
    ...field(
      'Runner',
      line('last seen ', ago(runnerSeenAt ?? gate.requestedAt, now)),
      leaseSeconds !== null &&
        faint(`The gate is withdrawn if its runner is away for ${lengthOfTime(leaseSeconds)}.`),
    ),
  ];
}

export function decisionDetails({ note, answers, mode }: Decision): Line[] {
  const answered = Object.entries(answers ?? {}).flatMap(([id, texts]) =>
    texts.map((text) => line([BAR], faint(`${id}: `), text)),
  );
  return [
    ...textField('Note', note),
    ...fieldOf('Answers', answered),
    ...field('Mode', mode && (mode === 'accept_edits' ? 'accept edits without asking' : 'ask before edits')),
  ];
}

export function endingLines(gate: Gate, now: Date): Line[] {
  const { decision, claim, claimBy } = gate;
  const answered = atTerminal(gate);
  const withdrawal = answered?.isLate === false ? null : gate.withdrawal;
  const granted = grantGiven(gate);
  const outcome = claim?.outcome;
  return [
    ...voteLines(gate, now),
    ...field(
      'Decision',
      decision && line(decidedByAll(decision, gate.approval), ', ', ago(decision.at, now)),
    ),
    ...(decision ? decisionDetails(decision) : []),
    ...offerLines(gate, now),
    ...field('Grant', granted && line('given ', granted)),
    ...field(
      'Ended',
      gate.status === 'expired' && line(expired(), gate.deadline && line(', ', ago(gate.deadline, now))),
    ),
    ...field('Ended', withdrawal && line(withdrawn(withdrawal), ', ', ago(withdrawal.at, now))),
    ...textField('Note', withdrawal?.note),
    ...field('Terminal', answered && line(atTerminalLine(answered), ', ', ago(answered.answer.at, now))),
    ...textField('', answered?.answer.note),
    ...textField('', answered?.answer.outcome?.summary),
    ...field(
      'Claim',
      gate.status === 'approved' &&
        claimBy &&
        `not claimed yet; withdrawn in ${until(claimBy, now)} if it is not`,
    ),
    ...field(
      'Outcome',
      claim && !outcome && line(warning('claimed, outcome unknown'), '; claimed ', ago(claim.at, now)),
    ),
    ...field('Outcome', outcome && line(completed(outcome), ', ', ago(outcome.at, now))),
    ...textField('', outcome?.summary),
    ...field('Next', afterHalt(gate)),
  ];
}
