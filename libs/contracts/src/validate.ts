import type { z } from 'zod';
import { ExactNumber, type Json, JsonError, readJson } from './json';
import { type FieldError, ProblemError } from './problem';

const SHOWN_ERRORS = 10;
// zod would add `async` to a copy, which gives each parse's context a hidden class of its own.
const PARSING = { error: explain, async: false };

/** Reads untrusted bytes as JSON, or throws the problem. */
export function readBody(bytes: Uint8Array, maxDepth?: number): Json {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new ProblemError('invalid_request', 'The body is not valid UTF-8. Send JSON in that encoding.');
  }
  try {
    return readJson(text, maxDepth);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    if (error.kind === 'too_large')
      throw new ProblemError('too_large', `The body has ${error.message}. Send less.`);
    const remedy =
      error.kind === 'repeated_key' ? 'Send each key of an object once.' : 'Mend it and send it again.';
    throw new ProblemError('invalid_request', `The body is not valid JSON: ${error.message}. ${remedy}`);
  }
}

/** Returns the parsed value, or throws a problem that names each wrong field and never repeats a value. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, whole = 'the body'): T {
  if (countFields(value) > MAX_FIELDS) {
    throw new ProblemError(
      'too_large',
      `${whole} has more than ${MAX_FIELDS} values outside args, context and data. Send less.`,
    );
  }
  // To zod an exact number is an object with a `text`, which is just what a message looks like.
  const parsed = schema.safeParse(value instanceof ExactNumber ? Number(value.text) : value, PARSING);
  if (!parsed.success)
    throw invalidFields(parsed.error.issues.slice(0, SHOWN_ERRORS).flatMap(fieldErrors), whole);
  const path = droppedProto(value, parsed.data);
  if (path)
    throw invalidFields([{ path: path.map(showKey), message: 'is not an allowed key; rename it' }], whole);
  return parsed.data;
}

/** The path of a `__proto__` key that was sent and not kept. zod drops one from a record without a word. */
function droppedProto(sent: unknown, parsed: unknown): FieldError['path'] | undefined {
  if (sent === parsed || !hasMembers(sent) || !hasMembers(parsed)) return undefined;
  if (Object.hasOwn(sent, '__proto__') && !Object.hasOwn(parsed, '__proto__')) return ['__proto__'];
  for (const key of Object.keys(parsed)) {
    const rest = droppedProto(sent[key], parsed[key]);
    if (rest) return [Array.isArray(parsed) ? Number(key) : key, ...rest];
  }
  return undefined;
}

const hasMembers = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

// zod builds an error for every wrong member of a map, and very many take seconds.
const MAX_FIELDS = 50_000;
const UNCHECKED = new Set(['args', 'context', 'data']);

function countFields(value: unknown): number {
  if (!hasMembers(value)) return 1;
  let count = 1;
  for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (count > MAX_FIELDS) break;
    count += UNCHECKED.has(key as string) ? 1 : countFields(member);
  }
  return count;
}

export function invalidFields(errors: FieldError[], whole = 'the body'): ProblemError {
  const shown = errors.slice(0, SHOWN_ERRORS);
  const detail = shown.map(({ path, message }) => `${pathText(path) || whole} ${message}.`).join(' ');
  return new ProblemError('invalid_request', detail, { errors: shown });
}

function pathText(path: FieldError['path']): string {
  return path.map((key, index) => (typeof key === 'number' ? `[${key}]` : index ? `.${key}` : key)).join('');
}

function fieldErrors(issue: z.core.$ZodIssue): FieldError[] {
  const paths =
    issue.code === 'unrecognized_keys'
      ? issue.keys.slice(0, SHOWN_ERRORS).map((key) => [...issue.path, key])
      : [issue.path];
  return paths.map((path) => ({ path: path.map(showKey), message: issue.message }));
}

// A secret can be pasted where a key belongs, so only what reads as a field's name is repeated.
function showKey(key: PropertyKey): string | number {
  if (typeof key === 'number') return key;
  const name = String(key);
  return /^[$_]{0,2}[A-Za-z][a-z]{0,19}(?:[_ .-]?[A-Za-z][a-z]{0,15}){0,3}\d{0,2}_{0,2}$/.test(name)
    ? name
    : '(a key)';
}

const oneOf = (values: readonly unknown[]) =>
  `must be one of ${values.map((value) => JSON.stringify(value)).join(', ')}`;
const UNITS: Record<string, string> = { string: ' characters', array: ' items' };
const TYPES: Record<string, string> = {
  int: 'a whole number',
  array: 'a list',
  object: 'an object',
  record: 'an object',
  boolean: 'true or false',
};

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type': {
      if (issue.input instanceof ExactNumber && issue.expected === 'number') {
        return 'has too many digits; send a small whole number';
      }
      const type = TYPES[issue.expected] ?? `a ${issue.expected}`;
      return issue.input === undefined ? `is missing; send ${type}` : `must be ${type}`;
    }
    case 'unrecognized_keys':
      return 'is not a known field; check its spelling or remove it';
    case 'invalid_value':
      return oneOf(issue.values);
    case 'invalid_union':
      return 'options' in issue && Array.isArray(issue.options)
        ? oneOf(issue.options)
        : 'has none of the allowed forms';
    case 'invalid_key':
      return `is not an allowed key: it ${issue.issues[0]?.message ?? 'is malformed'}`;
    case 'too_small':
      if (issue.origin in UNITS && issue.minimum === 1) return 'must not be empty';
      return `must ${issue.origin in UNITS ? 'have' : 'be'} at least ${issue.minimum}${UNITS[issue.origin] ?? ''}`;
    case 'too_big':
      return `must ${issue.origin in UNITS ? 'have' : 'be'} at most ${issue.maximum}${UNITS[issue.origin] ?? ''}`;
    default:
      return 'is malformed';
  }
}
