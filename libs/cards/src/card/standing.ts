// The last lines of a card: on whom the gate waits, or what happened, who did it and where.
import {
  afterHalt,
  ALSO_AT_TERMINAL,
  atTerminal,
  awaited,
  byWhom,
  everyTaskIn,
  lastingOffer,
  lengthOfTime,
  offeredChanges,
  revisionWords,
  scopeOf,
  textOf,
  UNTIL_IT_LAPSES,
  whyWithdrawn,
} from '@holdpoint/console';
import type { Absence, Decision, Gate, Vote } from '@holdpoint/contracts';
import type { Part } from './fit';
import type { Card, Line } from './model';
import { brief, capitalised, faint, fromConsole, paragraph, strong, visible, words } from './text';

const MOST_NOTE = 500;
/** For names and reasons, where the card does not say how much room it has. */
const USUAL_UNITS = 300;
const VIA: Record<string, string> = { api: 'the API', cli: 'the CLI', web: 'the web', nats: 'NATS' };
const OFFERS = {
  open: 'another call is on offer',
  taken: 'the offer was taken',
  withdrawn: 'the offer has lapsed',
};

export const who = (act: Parameters<typeof byWhom>[0]): string =>
  brief(
    byWhom({ ...act, via: act.via === 'holdpoint' ? act.via : (VIA[act.via] ?? capitalised(act.via)) }),
    160,
  );

/** All of them, or as many as fit and how many more. */
function namesOf(votes: Vote[], units: number): string {
  const names = votes.map(
    ({ by, onBehalfOf, coverFor }) =>
      brief((onBehalfOf ?? by).name, 60) + (coverFor ? ` for ${brief(coverFor.name, 60)}` : ''),
  );
  const shown = names.filter((_, index) => names.slice(0, index + 1).join(', ').length <= units);
  const more = names.length - shown.length;
  return [...shown, ...(more > 0 ? [`${more} ${shown.length > 0 ? 'more' : 'people'}`] : [])].join(', ');
}

/** The last of a quorum's votes is the decision. */
function whoDecided({ approval: { votes } }: Gate, decision: Decision, units: number): string {
  return decision.verdict === 'approve' && votes.length > 1
    ? `by ${namesOf(votes.slice(0, -1), units)} and ${who(decision).replace(/^by /, '')}`
    : who(decision);
}

function verbOf({ kind, safetyHold }: Gate, { verdict }: Decision): string {
  if (safetyHold?.enforcement === 'soft') return verdict === 'approve' ? '✅ Allowed' : '❌ Denied';
  if (verdict === 'reject') return kind === 'plan' ? '❌ Sent back to planning' : '❌ Rejected';
  return kind === 'question' ? '✅ Answered' : '✅ Approved';
}

/** How a gate that is no longer pending ended. */
export function endingLine(gate: Gate, units = USUAL_UNITS): Line {
  const answered = atTerminal(gate);
  if (!answered) return ownEndingLine(gate, units);
  const { headline, detail, isLate } = answered;
  const said = words(strong(`${isLate ? '⚠️' : '💻'} ${capitalised(headline)}`), `: ${detail}.`);
  if (!isLate) return said;
  // That the agent goes on without it would be untrue.
  return words(
    ...said,
    ' ',
    ...(gate.status === 'expired' ? words('It had expired here.') : ownEndingLine(gate, units)),
  );
}

function ownEndingLine(gate: Gate, units: number): Line {
  const { decision, withdrawal, claim } = gate;
  if (withdrawal) {
    return words(
      strong('🚫 No longer applies'),
      `: ${whyWithdrawn(withdrawal.reason)}. Withdrawn ${who(withdrawal)}.`,
      decision && ` It had been approved ${whoDecided(gate, decision, units)}.`,
    );
  }
  if (!decision)
    return words(strong('⌛ Expired'), ': nobody decided in time, so the agent goes on without it.');
  const mode =
    decision.mode && (decision.mode === 'accept_edits' ? 'edits auto-accepted' : 'asks before edits');
  const outcome = claim && (claim.outcome?.result ?? 'claimed, outcome unknown');
  return words(
    strong(verbOf(gate, decision)),
    decision.by.type === 'agent' && ' · decided',
    ` ${whoDecided(gate, decision, units)}`,
    mode && ` · ${mode}`,
    gate.offer && ` · ${OFFERS[gate.offer.status]}`,
    decision.grant &&
      (decision.lasting
        ? ` · always allowed in ${brief(gate.project ?? 'its project', 80)}`
        : ' · allowed for this task'),
    outcome && ' · ',
    outcome && (outcome === 'failed' ? strong('💥 failed') : outcome),
  );
}

function deadlineOf({ deadline, requestedAt }: Gate): string {
  if (!deadline) return 'No deadline: it waits until someone decides.';
  const seconds = (Date.parse(deadline) - Date.parse(requestedAt)) / 1000;
  const day = deadline.slice(0, 10) === requestedAt.slice(0, 10) ? '' : ` on ${deadline.slice(0, 10)}`;
  return `Expires at ${deadline.slice(11, 16)} UTC${day}, ${lengthOfTime(seconds)} after it was asked.`;
}

export function waitingLine(gate: Gate): Line {
  const { approvers, quorum, barOwner, coordinator } = gate.approval;
  const hasTerms = approvers !== null || quorum > 1 || barOwner || coordinator !== undefined;
  const names = approvers?.map((name) => brief(name, 40)).slice(0, 3) ?? null;
  const shortened = names && approvers && approvers.length > names.length ? [...names, 'others'] : names;
  const whom = awaited({ ...gate, approval: { ...gate.approval, approvers: shortened, escalate: null } });
  return words('⏳ ', hasTerms && `Waiting for ${whom}. `, deadlineOf(gate));
}

const votesLine = ({ approval: { votes }, decision }: Gate, units: number): Line =>
  votes.length > 0 && decision?.verdict !== 'approve'
    ? words(`👍 ${namesOf(votes, units)} voted to approve`)
    : [];

export const stuckLine = ({ stuck }: Gate, units = USUAL_UNITS): Line =>
  stuck ? words(strong('🚧 Stuck'), `: ${brief(stuck, units)} An admin can reassign or reject it.`) : [];

const limitLine = ({ ruling: { limits, reason } }: Gate, units: number): Line =>
  limits?.some(({ hasRoom }) => !hasRoom) ? words('📊 ', brief(reason, units)) : [];

/** Tells a cover why the card has come to them. */
export const awayLine = (away: Absence[] = [], units = USUAL_UNITS): Line =>
  away.length > 0
    ? words('🌴 ', brief(away.map(({ person, cover }) => `${cover} covers for ${person}`).join(', '), units))
    : [];

/** Before the tap, since that is when it matters. Never cut: the start of a grant's words says less than it allows. */
export function grantLines(gate: Gate): Line[] {
  if (!gate.grantOffer) return [];
  const project = lastingOffer(gate);
  const task = words(faint('“Allow for this task” covers '), ...fromConsole(scopeOf(gate.grantOffer)));
  if (!project) return [task];
  const reach = fromConsole(everyTaskIn(gate.agent, project));
  return [task, words(faint('“Always in this project” covers the same '), ...reach, `, ${UNTIL_IT_LAPSES}`)];
}

export function waitingParts(gate: Gate, units: number, ...hints: (Line | false)[]): Part[] {
  const { raised } = gate.approval;
  return paragraph(
    limitLine(gate, units),
    gate.revises && words('↩️ ', brief(revisionWords(gate)!, units)),
    waitingLine(gate),
    gate.terminal?.mayAnswer === true && words(faint(ALSO_AT_TERMINAL)),
    raised && words(faint(brief(raised, units))),
    stuckLine(gate, units),
    votesLine(gate, units),
    ...hints,
  );
}

export function endingParts(gate: Gate, units: number): Part[] {
  const { decision, withdrawal, claim, ask } = gate;
  const questions = ask.kind === 'question' ? ask.questions : [];
  const answers = questions.flatMap(({ id }, index) => {
    const texts = decision?.answers && Object.hasOwn(decision.answers, id) ? decision.answers[id] : undefined;
    return texts ? [`${questions.length > 1 ? `Q${index + 1}: ` : ''}${texts.join(', ')}`] : [];
  });
  const answered = gate.terminal?.answer;
  const summary = (claim ?? answered)?.outcome?.summary;
  const next = afterHalt(gate);
  const said = [
    ...answers,
    ...offeredChanges(gate).map((change) => `Offer: ${textOf(change)}`),
    decision?.note,
    withdrawal?.note,
    answered?.note && `At the terminal: ${answered.note}`,
    summary && `Outcome: ${summary}`,
  ].filter(Boolean);
  return [
    ...paragraph(votesLine(gate, units), endingLine(gate, units), next && words('🔁 ', textOf(next))),
    ...(said.length > 0 ? [{ type: 'quote', text: visible(said.join('\n')), most: MOST_NOTE } as const] : []),
  ];
}

export function toneOf(gate: Gate): Card['tone'] {
  const { status, risk, safetyHold, claim } = gate;
  if (atTerminal(gate)?.isLate) return 'bad';
  if (status === 'pending') return risk.level === 'danger' || safetyHold ? 'danger' : 'waiting';
  if (status === 'rejected' || claim?.outcome?.result === 'failed') return 'bad';
  return status === 'approved' || status === 'claimed' ? 'good' : 'neutral';
}
