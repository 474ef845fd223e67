import type { AskOf, Kind, Verdict } from '@holdpoint/contracts';
import { misuse } from '../errors';
import { firstWord, isCommand, looksLikeCommand } from './command';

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
export function parseReply(text: string, kind: Kind, gateId = ''): Reply {
  const [typed, rest] = firstWord(text);
  const note = noteIn(rest, gateId);
  // ASCII only, because the Kelvin sign lower-cases to "k".
  const word = typed.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  if (word && kind === 'question' && !REFUSALS_TO_ANSWER.includes(word))
    return { type: 'answer', text: text.trim() };
  const verdict = VERDICTS.get(word);
  return verdict ? { type: 'verdict', verdict, note: note || undefined } : { type: 'nothing' };
}

/** The gate's own id is no part of a note. */
export function noteIn(rest: string, gateId: string): string {
  const [word, more] = firstWord(rest);
  return word.length >= 4 && gateId.startsWith(word.toLowerCase()) ? more : rest;
}

export type Question = AskOf<'question'>['questions'][number];

const NUMBERS = /^[#(+-]?\d[\d\s,.)]*$/;

export function optionNamed(typed: string, question: Question): string | undefined {
  const labels = (question.options ?? []).map(({ label }) => label);
  // Where options are themselves numbers, "2" could mean two things, so it only ever means what it says.
  return (
    labels.find((label) => label === typed) ??
    labels.find((label) => label.toLowerCase() === typed.toLowerCase()) ??
    (isNumbered(question) && /^\d+$/.test(typed) ? labels[Number(typed) - 1] : undefined)
  );
}

/**
 * Options by label or number, several with commas where the question allows it. A number that is no option is
 * refused, as a slip of the finger. Anything else is free text.
 */
export function parseAnswer(text: string, question: Question): string[] {
  const whole = text.trim();
  const one = optionNamed(whole, question);
  if (one !== undefined) return [one];
  const inQuotes = /^["“]([^"“”]+)["”]$/.exec(whole)?.[1];
  if (inQuotes && needsQuotes(inQuotes)) return [inQuotes];
  if (!question.options?.length) return [whole];

  const parts = (question.multiple ? whole.split(/^[\d\s,]+$/.test(whole) ? /[\s,]+/ : ',') : [whole])
    .map((part) => part.trim())
    .filter(Boolean);
  const strays = parts.filter((part) => optionNamed(part, question) === undefined);
  if (parts.length === 0 || !strays.every((part) => NUMBERS.test(part))) return [whole];
  if (strays.length === 0) return [...new Set(parts.map((part) => optionNamed(part, question)!))];
  const how = isNumbered(question) ? `from 1 to ${question.options.length}` : 'by its label';
  throw misuse(
    `${strays.join(', ')} is not an option. Pick one ${how}, or put a number of your own in double quotes.`,
  );
}

/** Words that live mode takes after a slash, besides the commands. */
export const isLiveWord = (word: string): boolean =>
  isCommand(word) || /^(help|skip|grant|always)$/i.test(word);

/** Without quotes it could be held, so they are no part of the answer. */
const needsQuotes = (text: string) =>
  NUMBERS.test(text) || looksLikeCommand(text) || isLiveWord(firstWord(withoutProgram(text))[0]);

export const withoutProgram = (text: string): string => text.trim().replace(/^holdpoint\s+/, '');

/** Its options can be picked by their place in the list. */
export const isNumbered = (question: Question): boolean =>
  !question.options?.some(({ label }) => /^\d+$/.test(label.trim()));
