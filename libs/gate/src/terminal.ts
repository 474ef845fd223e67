// A gate that is open at its agent's own terminal too. What is answered there is the runner's word: it can only
// withdraw the gate, as any runner may, and be put on record.
import type { ApprovalTerms, Gate, TerminalAnswer, TerminalTerms } from '@holdpoint/contracts';
import { complete } from './claim';
import type { CommandOf, OpenGate, Refusal } from './commands';
import type { Draft } from './draft';
import { secondsAfter } from './due';
import { refuse } from './refusals';
import { isOpen } from './state';

type Asked = Pick<Gate, 'ask' | 'risk' | 'delegation' | 'safetyHold'> & {
  ruling: Pick<Gate['ruling'], 'outcome' | 'cause' | 'workspace' | 'limits'> & {
    terms: Pick<ApprovalTerms, 'quorum' | 'barOwner'>;
  };
};

/** Any other cause, also one that is added later, is a reason for more than a key press. */
const ORDINARY_CAUSES: readonly string[] = ['kind', 'rule', 'default', 'own_check'];

/** As far as the request shows it. Whether the agent's owner is among the approvers takes the roster. */
export function suitsTerminal({ ask, risk, delegation, safetyHold, ruling }: Asked): boolean {
  const { outcome, cause, terms } = ruling;
  // An agent's own policy cannot loosen a rule of the workspace.
  if (outcome !== 'manual' || !ORDINARY_CAUSES.includes(cause) || ruling.workspace?.rule) return false;
  if (risk.level === 'danger' || delegation || safetyHold || terms.quorum > 1 || terms.barOwner) return false;
  // After a key press nothing compares the files or counts the call. With `own_check`, its first gate has done both.
  if (ask.kind === 'tool')
    return cause === 'own_check' || !(ask.attachments?.length || ruling.limits?.length);
  return ask.kind === 'question' || ask.kind === 'plan';
}

export function terminalTermsOf(draft: Draft, command: OpenGate): TerminalTerms | undefined {
  const { terminal, request, risk, ruling } = command;
  if (!terminal) return undefined;
  const { answers, keepChecks = false, cardAfterSeconds } = terminal.policy;
  const { ask, delegation = null, safetyHold = null } = request;
  // The agent's own prompt is open whatever we say, and for a call that needs nobody of ours.
  const isPermitted = ruling.cause === 'own_check' || (answers === true && terminal.isOwnersToDecide);
  const mayAnswer =
    request.terminal === true && isPermitted && suitsTerminal({ ask, risk, delegation, safetyHold, ruling });
  const cardAt = mayAnswer && cardAfterSeconds ? secondsAfter(draft.now, cardAfterSeconds) : null;
  return { mayAnswer, keepChecks, cardAt };
}

/** What is known of one call only grows: it was refused, or it was allowed after all, and then it ended. */
const stageOf = (answer: Pick<TerminalAnswer, 'verdict' | 'outcome'> | null | undefined): number =>
  !answer ? 0 : answer.verdict === 'reject' ? 1 : answer.outcome ? 3 : 2;

export function answerAtTerminal(draft: Draft, command: CommandOf<'answerAtTerminal'>): Refusal | void {
  const { gateId, verdict, by, via } = command;
  const gate = draft.gate(gateId);
  if (!gate.terminal?.mayAnswer) {
    return refuse('forbidden', 'This gate may not be answered at the terminal. Wait for its decision.');
  }
  if (verdict === 'reject' && command.outcome) {
    return refuse('invalid_request', 'outcome goes with an approval. Leave it out of a rejection.');
  }
  if (gate.claim) {
    const notRun = { result: 'failed', summary: 'Refused at the terminal. The action was not run.' } as const;
    const outcome = verdict === 'reject' ? notRun : command.outcome;
    return outcome && complete(draft, { type: 'complete', gateId, ...outcome });
  }

  const known = gate.terminal.answer;
  const outcome = command.outcome ? { ...command.outcome, summary: command.outcome.summary || null } : null;
  const answer = { verdict, note: command.note || (known?.note ?? null), outcome, by, via, at: draft.now };
  if (stageOf(answer) <= stageOf(known)) return;
  // It was not going to run anyway.
  if (verdict === 'reject' && gate.status !== 'pending' && gate.status !== 'approved') return;
  if (isOpen(gate)) draft.withdraw(gateId, 'answered_at_terminal', command);
  draft.onGate(gateId, 'holdpoint.gate.answered-at-terminal.v1', { answer });
}
