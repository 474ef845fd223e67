// Masks a JSON value in which keys, siblings and order say what is secret. The value keeps its shape,
// and a part with nothing to mask is returned as it is, not copied.
import {
  ExactNumber,
  isJsonObject,
  type Json,
  type JsonObject,
  type Members,
  membersOf,
} from '@holdpoint/contracts/json';
import { secretArguments } from './detectors/arguments';
import { atMost, certain, type Hint, hintOfName, isDescriptor, likely, possible } from './judge/names';
import type { Masker, Surroundings } from './masker';

const SHELL_KEY = /^(?:commands?|cmd|script|run|shell|command_?line)$/i;
const PROGRAM_KEYS = ['command', 'cmd', 'program', 'executable'];
const NAME_KEY =
  /^(?:(?:parameter|secret|variable|header|field)_?)?(?:name|key)$|^(?:header|field|label|selector|element|variable)$/i;
const VALUE_KEY = /^(?:(?:parameter|secret|variable|header|field)_?)?value$|^(?:text|default)$/i;
const FILE_KEY = /^(?:file_?)?(?:path|name)$|^file$/i;
const SECRET_FILE = /(?:^|[/._-])(?:token|password|passwd|pass|secret|api[-_]?key|key)(?:\.txt)?$/i;

/** Every string in a value, keys included. */
export function textsOf(value: unknown, texts: string[] = []): string[] {
  if (typeof value === 'string') texts.push(value);
  else if (Array.isArray(value)) for (const item of value) textsOf(item, texts);
  else if (isJsonObject(value)) {
    const { keys, values } = membersOf(value);
    keys.forEach((key, index) => textsOf(values[index], textsOf(key, texts)));
  }
  return texts;
}

/** Masks each name, and numbers those that would otherwise come out the same. Unmasked names never change. */
export function distinctly(
  names: readonly string[],
  mask: (name: string) => string,
  numbered = (name: string, count: number) => `${name} ${count}`,
): string[] {
  const masked = names.map(mask);
  if (masked.every((name, index) => name === names[index])) return masked;
  const taken = new Set(names.filter((name, index) => name === masked[index]));
  const counts = new Map<string, number>();
  return masked.map((name, index) => {
    if (name === names[index]) return name;
    let [unique, count] = [name, counts.get(name) ?? 1];
    while (taken.has(unique)) unique = numbered(name, ++count);
    counts.set(name, count);
    taken.add(unique);
    return unique;
  });
}

/** What the other members say about a `value` or `content` member. */
function hintsOfSiblings({ keys, values }: Members): { value?: Hint; content?: Hint } {
  const hints: { value?: Hint; content?: Hint } = {};
  for (const [index, key] of keys.entries()) {
    const text = values[index];
    if (text === true && /^(?:is_?)?(?:secret|sensitive|masked)$/i.test(key))
      hints.value ??= likely('secret');
    if (typeof text !== 'string') continue;
    if (NAME_KEY.test(key)) hints.value ??= hintOfName(text.slice(-80).replace(/ (?:field|input|box)$/i, ''));
    if (/^type$/i.test(key) && /^(?:SecureString|password|secret)$/.test(text))
      hints.value ??= certain('secret');
    if (FILE_KEY.test(key) && SECRET_FILE.test(text.slice(-20))) hints.content = possible('secret');
  }
  return hints;
}

function maskObject(
  masker: Masker,
  object: JsonObject,
  outer: Hint | undefined,
  isSecretData: boolean,
): JsonObject {
  const { keys, values } = membersOf(object);
  const siblings = keys.length > 1 ? hintsOfSiblings({ keys, values }) : {};
  const program = PROGRAM_KEYS.map((key) => object[key]).find((value) => typeof value === 'string');

  const hintOf = (key: string): Hint | undefined => {
    if (VALUE_KEY.test(key)) return siblings.value ?? outer ?? siblings.content;
    if (siblings.content && /^contents?$/.test(key)) return siblings.content;
    // Beside a bucket or a value, `key` is an address.
    if (/^keys?$/i.test(key) && ['value', 'Value', 'bucket', 'Bucket'].some((other) => other in object))
      return undefined;
    if ('kty' in object && /^(?:d|p|q|dp|dq|qi|k)$/.test(key)) return likely('private-key');
    const own = hintOfName(key);
    if (isSecretData) return own?.confidence === 'certain' ? own : likely('secret');
    return own ?? (outer && !isDescriptor(key) ? atMost('possible', outer) : undefined);
  };

  const names = distinctly(keys, (key) => masker.text(key));
  const members = keys.map((key, index): [string, Json] => {
    const [name, value] = [names[index] ?? key, values[index] ?? null];
    if (object.kind === 'Secret' && /^(?:data|stringData)$/.test(key) && isJsonObject(value)) {
      return [name, maskObject(masker, value, undefined, true)];
    }
    const hint = hintOf(name);
    const surroundings = { secret: hint && { hint }, isShell: SHELL_KEY.test(key) };
    if (!Array.isArray(value)) return [name, maskJson(masker, value, surroundings)];
    return [name, maskList(masker, value, surroundings, /^arg/.test(key) ? program : undefined)];
  });
  if (members.every(([name, value], index) => name === keys[index] && value === values[index])) return object;
  // `fromEntries` defines members, so one named `__proto__` stays a member.
  return Object.fromEntries(members);
}

/** A list may be a command's arguments, or a name and its value. */
function maskList(masker: Masker, items: Json[], surroundings: Surroundings, program = ''): Json[] {
  const words = [program, ...items.map((item) => (typeof item === 'string' ? item : ''))];
  const secrets = new Map<number, Surroundings['secret']>();
  for (const { index, ...secret } of secretArguments(words)) secrets.set(index, secret);

  const masked = items.map((item, index) => {
    const [previous = '', word = ''] = [words[index], words[index + 1]];
    const isFlag = previous.startsWith('-') && !word.startsWith('-');
    const isPair = index > 0 && (items.length === 2 || words[index - 1] === 'set');
    const name = (isFlag || isPair) && /^[\w.-]{1,80}$/.test(previous) ? hintOfName(previous) : undefined;
    const hint = name && (isFlag ? name : atMost('likely', name));
    const secret = secrets.get(index + 1) ?? (hint ? { hint } : surroundings.secret);
    return maskJson(masker, item, { secret, isShell: surroundings.isShell || /^-l?c$/.test(previous) });
  });
  return masked.every((item, index) => item === items[index]) ? items : masked;
}

export function maskJson(masker: Masker, value: Json, surroundings: Surroundings = {}): Json {
  if (typeof value === 'string') return masker.text(value, surroundings);
  if (Array.isArray(value)) return maskList(masker, value, surroundings);
  if (isJsonObject(value)) return maskObject(masker, value, surroundings.secret?.hint, false);
  if (typeof value !== 'number' && !(value instanceof ExactNumber)) return value;
  // A number cannot hold a mask, so a secret one becomes a string.
  const digits = String(value);
  const isNamed = surroundings.secret !== undefined && surroundings.secret.hint.confidence !== 'possible';
  const masked = isNamed ? masker.text(digits, surroundings) : masker.identifier(digits);
  return masked === digits ? value : masked;
}

export const maskArguments = (masker: Masker, object: JsonObject): JsonObject =>
  maskObject(masker, object, undefined, false);
