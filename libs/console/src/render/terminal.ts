// What was answered at a coding agent's own terminal. It is always given as the runner's word.
import type { Gate, TerminalAnswer, WithdrawalReason } from '@holdpoint/contracts';
import { bad, good, type Line, line } from '../text/line';

export interface AtTerminal {
  answer: TerminalAnswer;
  /** Such as "answered at the terminal". */
  headline: string;
  /** What was answered, and on whose word. */
  detail: string;
  /** The gate had ended otherwise, and that did not count. */
  isLate: boolean;
}

/** A hook that broke leaves the dialog open, and nobody here had meant to stop the call. */
const NOBODY_ELSE_ANSWERED: WithdrawalReason[] = ['answered_at_terminal', 'agent_ended', 'runner_lost'];

function answerWords({ verdict, outcome }: TerminalAnswer, kind?: Gate['kind']): string {
  if (verdict === 'reject') return 'no';
  return outcome && kind !== 'plan' && kind !== 'question' ? `yes, and it ${outcome.result}` : 'yes';
}

export function atTerminal({ terminal, withdrawal, status, kind }: Gate): AtTerminal | null {
  const answer = terminal?.answer;
  if (!answer) return null;
  const word = `says agent ${answer.by.name}`;
  const given = kind === 'question' && answer.verdict === 'approve' ? '' : `${answerWords(answer, kind)}, `;
  if (withdrawal && NOBODY_ELSE_ANSWERED.includes(withdrawal.reason))
    return { answer, headline: 'answered at the terminal', detail: `${given}${word}`, isLate: false };
  const headline = status === 'approved' ? 'too late to count' : 'too late to stop it';
  return {
    answer,
    headline,
    detail: `it had been answered at the terminal${given ? `: ${given}` : ', '}${word}`,
    isLate: true,
  };
}

export const atTerminalLine = ({ answer, headline, detail, isLate }: AtTerminal): Line =>
  line((isLate || answer.verdict === 'reject' ? bad : good)(headline), `: ${detail}`);

export const answeredAtTerminal = (answer: TerminalAnswer): Line =>
  line(`answered at the terminal: ${answerWords(answer)}, says agent ${answer.by.name}`);

export const ALSO_AT_TERMINAL = "It is open at the agent's terminal too. The first answer wins.";
