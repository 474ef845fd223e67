// What is sent after a request: a decision's note and answers, an outcome, a message.
import { LIMITS, type MaskPattern } from '@holdpoint/contracts';
import { isJsonObject, type Json, type JsonObject, writeJson } from '@holdpoint/contracts/json';
import { hintOfName } from './judge/names';
import { looksRandom } from './judge/randomness';
import { Masker } from './masker';
import { distinctly, maskJson, textsOf } from './structure';

const IDENTIFIERS = new Set(['onBehalfOf', 'replyTo', 'id', 'key', 'task', 'taskKey', 'callId', 'turn']);
const CHOICE =
  /^(?:[A-Z][A-Za-z]{0,19}(?:[ ,'()-]{1,3}[A-Za-z0-9]{1,20}){0,20}[.)]?|(?:skip|keep|use|rotate|generate|reuse|cancel|later|other|ask|ok)(?: [a-z]{1,20}){0,12})$/;

/** A question called `password` may be answered with one, or with an option such as "Use the old one". */
function maskAnswer(masker: Masker, questionId: string, answer: Json): Json {
  if (Array.isArray(answer)) return answer.map((each) => maskAnswer(masker, questionId, each));
  const isChoice = typeof answer === 'string' && CHOICE.test(answer) && !looksRandom(answer);
  const hint = isChoice ? undefined : hintOfName(questionId);
  return maskJson(masker, answer, { secret: hint && { hint }, maxLength: limitFor(answer) });
}

const limitFor = (value: Json) =>
  typeof value === 'string' ? Math.max(value.length, LIMITS.noteLength) : undefined;

function mapMembers(
  masker: Masker,
  object: JsonObject,
  mask: (name: string, value: Json) => Json,
): JsonObject {
  const names = distinctly(Object.keys(object), (name) => masker.identifier(name, LIMITS.keyLength));
  return Object.fromEntries(
    Object.entries(object).map(([name, value], index) => [names[index] ?? '', mask(name, value)]),
  );
}

function maskField(masker: Masker, name: string, value: Json): Json {
  if (name === 'answers' && isJsonObject(value)) {
    return mapMembers(masker, value, (id, answer) => maskAnswer(masker, id, answer));
  }
  if (IDENTIFIERS.has(name)) {
    if (typeof value === 'string') return masker.identifier(value, LIMITS.keyLength);
    if (isJsonObject(value)) return mapMembers(masker, value, (_, member) => maskField(masker, name, member));
  }
  const hint = hintOfName(name);
  return maskJson(masker, value, { secret: hint && { hint }, maxLength: limitFor(value) });
}

export function maskReply(raw: Json, patterns: readonly MaskPattern[]): { value: Json; masked: boolean } {
  const masker = new Masker(patterns, textsOf(raw));
  const value = isJsonObject(raw)
    ? mapMembers(masker, raw, (name, member) => maskField(masker, name, member))
    : maskField(masker, '', raw);
  return { value, masked: writeJson(value) !== writeJson(raw) };
}
