// What the model and its user are told, whichever the agent.
import { approvalNotes, type GateError, RejectedError, TaskStoppedError } from '@holdpoint/client/runner';
import type { Decision, Gate } from '@holdpoint/contracts';
import type { JsonObject } from '@holdpoint/contracts/json';
import type { HookProtocol } from './protocol';

const PLAN_MODES = {
  accept_edits: 'The plan is approved, and so are the file edits that it needs.',
  ask_edits: 'The plan is approved, but not yet its file edits: each is ruled on as you make it.',
};

const REJECTIONS: Partial<Record<Gate['kind'], string>> = {
  plan: 'did not approve the plan. Keep planning.',
  question: 'declined to answer.',
};

/** What a secret is made of, and the first half of a surrogate pair. */
const UNBREAKABLE = /[!-~\ud800-\udbff]/;

/** The start of a text, cut between words: half a secret may no longer look like one to the server's masking. */
export function excerpt(text: string, length: number): string {
  if (text.length <= length) return text;
  let end = length - 1;
  while (end > 0 && UNBREAKABLE.test(text.charAt(end - 1))) end--;
  return `${text.slice(0, end).trimEnd()}…`;
}

/** Every gate stores the prompt, so a pasted log is not kept whole. */
export const TEXT_LENGTH = 4000;
const INTENT_LENGTH = 1000;

/** What the model says that a shell call is for. */
export const intentIn = ({ description }: JsonObject): string | undefined =>
  description && typeof description === 'string' ? excerpt(description, INTENT_LENGTH) : undefined;

export const dialogReason = ({ id, ruling }: Gate): string =>
  `Holdpoint holds this as gate ${id.slice(0, 8)}. Answer here or on its card. ${ruling.cause === 'rule' ? ruling.reason : ''}`.trim();

/** What the model is given for each question. A note answers those that were left. */
export const answersIn = (questions: { id: string }[], { answers, note }: Decision): string[] =>
  questions.map(({ id }) => answers?.[id]?.join(', ') || note || '');

export const paragraphs = (texts: (string | false | null | undefined)[]): string =>
  texts.filter(Boolean).join('\n\n');

export function approvalContext(gate: Gate, messages: string[]): string {
  const mode = gate.decision?.mode;
  return paragraphs([
    mode && PLAN_MODES[mode],
    ...approvalNotes(gate).map(({ by, note }) => `Note from ${by.name}, through Holdpoint: ${note}`),
    ...messages,
  ]);
}

export function refusal<Output>(
  protocol: Pick<HookProtocol<Output>, 'deny' | 'stop'>,
  error: GateError,
  messages: string[],
): Output {
  const reason = paragraphs([reasonOf(error), ...messages]);
  if (!(error instanceof TaskStoppedError)) return protocol.deny(reason);
  const stopped = `${error.stoppedBy ?? 'A person'} stopped this task in Holdpoint. Send a new prompt to go on.`;
  return protocol.stop(reason, paragraphs([stopped, error.note]));
}

function reasonOf(error: GateError): string {
  const words = error instanceof RejectedError && REJECTIONS[error.gate.kind];
  if (!words) return error.message;
  return `${error.gate?.decision?.by.name} ${words}${error.note ? ` Note: ${error.note}` : ''}`;
}

/** A call is denied. Any other event guards nothing, so the user is told and the session goes on. */
export function failure<Output>(protocol: HookProtocol<Output>, input: unknown, error: unknown): Output {
  const { name, message = String(error) } = (error ?? {}) as Partial<Error>;
  const cause = name === 'TimeoutError' ? 'No answer came in the time allowed.' : message;
  if (!protocol.mayBeCall(input)) return protocol.warn(`Holdpoint: ${cause}`);
  return protocol.deny(
    `Holdpoint got no approval for this call, so it was not run. ${cause} Tell the user; do not look for a way round.`,
  );
}
