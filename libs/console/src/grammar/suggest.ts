// From what a person types to the merge patch of a counter-offer.
import type { Gate } from '@holdpoint/contracts';
import {
  ExactNumber,
  isJsonObject,
  type Json,
  JsonError,
  type JsonObject,
  readJson,
} from '@holdpoint/contracts/json';
import { misuse } from '../errors';

const MOST_NAMED = 20;

/** One value of a call's arguments. A list is one value, since a patch replaces it whole. */
export interface Argument {
  path: string[];
  value: Json;
}

export function argumentsOf(args: JsonObject, within: string[] = []): Argument[] {
  return Object.entries(args).flatMap(([key, value]) =>
    isJsonObject(value) && Object.keys(value).length > 0
      ? argumentsOf(value, [...within, key])
      : { path: [...within, key], value },
  );
}

function jsonIn(text: string): Json | undefined {
  try {
    return readJson(text);
  } catch (error) {
    if (error instanceof JsonError) return undefined;
    throw error;
  }
}

function formOf(value: Json | undefined): string {
  if (typeof value === 'number' || value instanceof ExactNumber) return 'a number, such as 500 or 12.5';
  if (typeof value === 'boolean') return 'true or false';
  return Array.isArray(value) ? 'a JSON list, such as ["a", "b"]' : 'JSON, with any text in double quotes';
}

/** The typed text as a value of the argument's own type, so that an amount never turns into a string. */
export function retyped({ path, value }: Argument, text: string): Argument {
  if (typeof value === 'string') return { path, value: text };
  const typed = jsonIn(text);
  const fits = typed !== undefined && (value === null || (typed !== null && formOf(typed) === formOf(value)));
  if (!fits) throw misuse(`${path.join('.')} must be ${formOf(value)}.`);
  return { path, value: typed };
}

export function patchOf(changed: Argument[]): JsonObject {
  const keys = [...new Set(changed.map(({ path }) => path[0]!))];
  return Object.fromEntries(
    keys.map((key) => {
      const under = changed.filter(({ path }) => path[0] === key);
      const inner = under.map(({ path, value }) => ({ path: path.slice(1), value }));
      return [key, under[0]!.path.length === 1 ? under[0]!.value : patchOf(inner)];
    }),
  );
}

/** One JSON merge patch, or any number of `NAME=VALUE`, where dots lead into an object. */
export function parseSuggestion(typed: string[], { ask }: Gate): JsonObject {
  if (ask.kind !== 'tool') throw misuse('--suggest is only for a tool call. Say what you want in a note.');
  if (typed.some((each) => /^\s*[{[]/.test(each))) {
    const patch = typed.length === 1 ? jsonIn(typed[0]!) : undefined;
    if (isJsonObject(patch)) return patch;
    throw misuse(
      `--suggest takes one JSON object in single quotes, such as '{"amount": 500}', or NAME=VALUE.`,
    );
  }
  const all = argumentsOf(ask.args);
  const changed = typed.map((each) => {
    const [found, other] = all.filter(({ path }) => each.startsWith(`${path.join('.')}=`));
    if (other) throw misuse('Two arguments go by that name. Give --suggest a JSON object.');
    if (found) return retyped(found, each.slice(found.path.join('.').length + 1));
    const names = all.slice(0, MOST_NAMED).map(({ path }) => path.join('.'));
    throw misuse(
      `--suggest takes NAME=VALUE, and this call has ${names.join(', ') || 'no arguments'}. To add or remove one, give a JSON merge patch.`,
    );
  });
  const twice = changed.find(({ path }, index) => changed.findIndex((each) => each.path === path) < index);
  if (twice) throw misuse(`--suggest gives ${twice.path.join('.')} two values. Give one.`);
  return patchOf(changed);
}
