import type { AskOf, Kind, Verdict } from '@holdpoint/contracts';
import { firstWord } from './command';

/** What a line means to the gate above it. */
export type Reply =
  | { type: 'verdict'; verdict: Verdict; note?: string }
  | { type: 'answer'; text: string }
  | { type: 'nothing' };

const VERDICTS = new Map<string, Verdict>([
  ...['approve', 'yes', 'y', 'ok'].map((word) => [word, 'approve'] as const),
  ...['no', 'n', 'reject', 'deny'].map((word) => [word, 'reject'] as const),
]);
/** On a question, "yes" and "no" are answers. */
const REFUSALS_TO_ANSWER = ['reject', 'deny'];

/** Only the whole first word counts: "yes, but wait" starts with `yes,` and decides nothing. */
export function parseReply(text: string, kind: Kind): Reply {
  const [typed, note] = firstWord(text);
  // ASCII only, because the Kelvin sign lower-cases to "k".
  const word = typed.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  if (word && kind === 'question' && !REFUSALS_TO_ANSWER.includes(word))
    return { type: 'answer', text: text.trim() };
  const verdict = VERDICTS.get(word);
  return verdict ? { type: 'verdict', verdict, note: note || undefined } : { type: 'nothing' };
}

export type Question = AskOf<'question'>['questions'][number];

/** Options by label or number, several with commas where the question allows it. Anything else is free text. */
export function parseAnswer(text: string, question: Question): string[] {
  const labels = (question.options ?? []).map(({ label }) => label);
  // Where options are themselves numbers, "2" could mean two things, so it only ever means what it says.
  const optionOf = (typed: string) =>
    labels.find((label) => label === typed) ??
    labels.find((label) => label.toLowerCase() === typed.toLowerCase()) ??
    (isNumbered(question) && /^\d+$/.test(typed) ? labels[Number(typed) - 1] : undefined);

  const whole = text.trim();
  const one = optionOf(whole);
  if (one !== undefined || !question.multiple) return [one ?? whole];
  const parts = whole.split(/^[\d\s,]+$/.test(whole) ? /[\s,]+/ : ',').map((part) => part.trim());
  const picked = parts.filter(Boolean).map(optionOf);
  return picked.length > 0 && picked.every((label) => label !== undefined) ? [...new Set(picked)] : [whole];
}

/** Its options can be picked by their place in the list. */
export const isNumbered = (question: Question): boolean =>
  !question.options?.some(({ label }) => /^\d+$/.test(label.trim()));
