import {
  type Answers,
  canonicalJson,
  type Decision,
  EDITING_TOOLS,
  type GrantScope,
  isPatched,
  isProjectEdit,
  LIMITS,
  type Vote,
} from '@holdpoint/contracts';
import { seatOf, type Voter, votesNeeded, whyBarred } from './authority';
import type { CommandOf, DecideGate, Refusal } from './commands';
import type { Covered } from './cover';
import type { Draft } from './draft';
import { refuse, standingOf } from './refusals';
import { recheck } from './recheck';
import { isKnownAs } from './roster';
import { type GateState, howItCame, type TaskState } from './state';
import { endGrants, stopTask } from './task';

export function giveVerdict(draft: Draft, command: DecideGate): Refusal | void {
  const gate = draft.gate(command.gateId);
  const forbidden = whyBarred(gate, draft.task.owner, command, command.verdict);
  if (forbidden) return refuse('forbidden', forbidden);

  const decision = decisionOf(draft, gate, command);
  if (gate.status !== 'pending') {
    if (gate.status !== 'withdrawn' && gate.decision && isRepeat(gate.decision, decision)) return;
    return refuse('already_settled', `The gate ${standingOf(gate)}, and that stands.`, gate);
  }
  const invalid = whyInvalid(gate, draft.task, decision) ?? whyNoOffer(gate, decision);
  if (invalid) return refuse('invalid_request', invalid);

  if (decision.verdict === 'approve') {
    const { votes } = gate.approval;
    if (
      votes.some(
        (vote) =>
          isSameVoter(vote, decision) || isByEmail(vote, command, seatOf(gate, draft.task.owner, command)),
      )
    )
      return;
    if (votes.length + 1 < votesNeeded(gate.approval, [...votes, decision])) {
      const vote = {
        ...draft.act(command, decision.note),
        onBehalfOf: decision.onBehalfOf,
        ...shownIn(command),
        ...howItCame(decision),
      };
      return draft.onGate(gate.id, 'holdpoint.gate.voted.v1', { vote });
    }
  }

  draft.decide(gate.id, decision);
  const { project } = gate.internal.inspection;
  if (decision.lasting && gate.grantOffer && project) {
    const grant = { id: gate.id, scope: gate.grantOffer, by: command.by, at: draft.now, project };
    draft.onTask('holdpoint.lasting-grant.given.v1', { grant });
  } else if (decision.grant && gate.grantOffer) giveGrant(draft, command, gate.grantOffer);
  if (decision.mode === 'accept_edits') giveGrant(draft, command, { type: 'edits' });
  if (decision.mode === 'ask_edits')
    endGrants(draft, 'mode_changed', command, ({ scope }) => allowsEdits(scope));
  if (decision.verdict === 'reject' && gate.safetyHold?.enforcement === 'soft') stopTask(draft, command);
}

const allowsEdits = (scope: GrantScope) =>
  scope.type === 'edits' ||
  (scope.server === null && EDITING_TOOLS.has(scope.tool)) ||
  scope.effects?.some(isProjectEdit) === true;

export function reassign(draft: Draft, command: CommandOf<'reassign'>): Refusal | void {
  const { gateId, approvers, reason, by, via } = command;
  const gate = draft.gate(gateId);
  if (gate.status !== 'pending') {
    return refuse('already_settled', `The gate ${standingOf(gate)}, so there is nothing to reassign.`, gate);
  }
  // Its dialog would stay open, and a key press there would go round the new approvers.
  if (gate.terminal?.mayAnswer) {
    return refuse(
      'invalid_request',
      "The gate is open at its agent's terminal, so it cannot be handed over. Reject it, and name the approvers in a rule.",
    );
  }
  const quorum = command.quorum ?? gate.approval.quorum - (gate.approval.raised ? 1 : 0);
  // A vote keeps no answer or mode, so the last voter alone would choose them.
  if (quorum > 1 && (gate.kind === 'question' || gate.kind === 'plan')) {
    return refuse(
      'invalid_request',
      `quorum does not fit a ${gate.kind}, which one person answers. Leave it out.`,
    );
  }
  const handOver = (to: Draft) => {
    to.onGate(gateId, 'holdpoint.gate.reassigned.v1', { approvers, quorum, reason, by, via });
    recheck(to, gateId, command.roster);
    return to.gate(gateId).stuck;
  };
  const stuck = handOver(draft.copy());
  if (stuck) return refuse('invalid_request', `${stuck} Name more approvers, or lower the quorum.`);
  handOver(draft);
}

/** A token is one vote whoever it claims to speak for, and so is a user whoever speaks for them. */
function isSameVoter(one: Vote, other: Vote): boolean {
  const idsOf = ({ by, onBehalfOf, coverFor }: Vote) =>
    [by, onBehalfOf, coverFor].flatMap((who) => who?.id ?? []);
  const speaksFor = ({ onBehalfOf: user }: Vote, { by, coverFor = by }: Vote) =>
    [user?.id, user?.name].some((name) =>
      [by, coverFor].some((who) => name?.toLowerCase() === who.name.toLowerCase()),
    );
  return idsOf(one).some((id) => idsOf(other).includes(id)) || speaksFor(one, other) || speaksFor(other, one);
}

/** A vote keeps no email, so only the new verdict can show that an application has named the same person by one. */
function isByEmail({ by, coverFor, onBehalfOf: user }: Vote, voter: Voter, seat?: Covered): boolean {
  const isMeant = voter.meant?.some(({ id }) => id === by.id || id === coverFor?.id) ?? false;
  const people = [{ ...voter.by, email: voter.email }, ...(voter.meant ?? []), ...(seat ? [seat] : [])];
  return (
    isMeant || people.some((person) => user && (isKnownAs(person, user.id) || isKnownAs(person, user.name)))
  );
}

function decisionOf(draft: Draft, gate: GateState, command: DecideGate): Decision {
  const answered = Object.entries(command.answers ?? {}).filter(([, texts]) => texts.length > 0);
  const approvesPlan = gate.kind === 'plan' && command.verdict === 'approve';
  const seat = seatOf(gate, draft.task.owner, command);
  return {
    verdict: command.verdict,
    ...draft.act(command, command.note),
    answers: answered.length > 0 ? Object.fromEntries(answered) : null,
    mode: command.mode ?? (approvesPlan ? 'ask_edits' : null),
    grant: Boolean(command.grant),
    ...(command.grant === 'project' && { lasting: true }),
    onBehalfOf: command.onBehalfOf ?? null,
    ...(seat && { coverFor: { type: 'person', id: seat.id, name: seat.name } }),
    masked: command.masked,
    ...(command.suggest && { suggest: command.suggest }),
    ...howItCame(command),
    ...shownIn(command),
  };
}

const shownIn = ({ shownHash }: DecideGate) => (shownHash ? { shownHash } : {});

function isRepeat(standing: Decision, offered: Decision): boolean {
  const essence = ({ verdict, mode, grant, lasting = false, answers, suggest }: Decision) =>
    canonicalJson([verdict, mode, grant, lasting, answers && sorted(answers), suggest]);
  return essence(standing) === essence(offered);
}

const sorted = (answers: Answers) =>
  Object.fromEntries(Object.entries(answers).map(([id, texts]) => [id, texts.toSorted()]));

function whyInvalid({ ask, grantOffer }: GateState, task: TaskState, decision: Decision): string | undefined {
  const { verdict, answers, mode, grant, lasting, note } = decision;
  if (verdict === 'reject') {
    const extra = (answers && 'answers') ?? (mode && 'mode') ?? (grant && 'grant');
    return extra ? `${extra} goes with an approval. Leave it out of a rejection.` : undefined;
  }
  if (mode && ask.kind !== 'plan') return 'mode is only for a plan. Leave it out.';
  if (grant && !grantOffer) return 'grant is not offered for this gate. Approve it without one.';
  if (lasting && !(grantOffer?.type === 'tool' && grantOffer.lasting))
    return 'grant "project" is not offered for this gate. Send grant true, which lasts for the task.';
  if (grant && !lasting && task.grants.length >= LIMITS.grantsInTask) {
    return `grant would be past the limit of ${LIMITS.grantsInTask} for a task. Revoke one, or approve without it.`;
  }
  if (ask.kind !== 'question') return answers ? 'answers is only for a question. Leave it out.' : undefined;

  const said = [note, ...Object.values(answers ?? {}).flat()];
  if (!said.some((text) => text?.trim())) return 'A question needs an answer. Send answers, or a note.';
  for (const [id, texts] of Object.entries(answers ?? {})) {
    const question = ask.questions.find((each) => each.id === id);
    if (!question)
      return `answers names a question that was not asked. Use ${ask.questions.map((each) => each.id).join(', ')}.`;
    if (texts.length > 1 && !question.multiple) return `answers.${id} takes one answer. Send only one.`;
  }
  return undefined;
}

function whyNoOffer({ ask, claimable }: GateState, { verdict, suggest }: Decision): string | undefined {
  if (!suggest) return undefined;
  if (verdict === 'approve') return 'suggest goes with a rejection: an approval is of the call as it stands.';
  if (ask.kind !== 'tool' || !claimable)
    return 'suggest is only for a tool call that waits to run. Send a note.';
  return isPatched(ask.args, suggest)
    ? 'suggest changes nothing. Change a value, or approve the call.'
    : undefined;
}

function giveGrant(draft: Draft, { gateId, by }: DecideGate, scope: GrantScope): void {
  if (draft.task.grants.some((grant) => canonicalJson(grant.scope) === canonicalJson(scope))) return;
  draft.onTask('holdpoint.grant.given.v1', { grant: { id: gateId, scope, by, at: draft.now } });
}
