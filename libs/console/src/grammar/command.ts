import { misuse } from '../errors';
import { type ApprovalExtras, FLAGS, splitFlags } from './flags';

export const FILTERS = ['all', 'tool', 'workflow', 'stuck'] as const;
export type Filter = (typeof FILTERS)[number];

/** `gate` and `task` are as they were typed: a prefix of an id, or a task's key. */
export type Command =
  | { name: 'approvals'; filter: Filter }
  | { name: 'approve' | 'reject'; gate: string; note?: string; extras?: ApprovalExtras }
  | { name: 'show'; gate: string }
  | { name: 'tasks' }
  | { name: 'why'; task: string }
  | { name: 'follow'; task?: string }
  | { name: 'intervene'; task: string; message: string }
  | { name: 'stop'; task: string; note?: string }
  | { name: 'restart'; task: string; note?: string; extras?: ApprovalExtras };

export const USAGE: Record<Command['name'], string> = {
  approvals: `approvals [${FILTERS.join('|')}]`,
  approve: 'approve ID [note]',
  reject: 'reject ID [note]',
  show: 'show ID',
  tasks: 'tasks',
  why: 'why TASK',
  follow: 'follow [TASK]',
  intervene: 'intervene TASK message',
  stop: 'stop TASK [note]',
  restart: 'restart TASK [note]',
};
const ALIASES = new Map([
  ['tool-approvals', ['approvals', 'tool']],
  ['approve-tool', ['approve']],
  ['reject-tool', ['reject']],
]);
const ENDS_IN_TEXT = ['approve', 'reject', 'intervene', 'stop', 'restart'];

const isName = (word: string): word is Command['name'] => Object.hasOwn(USAGE, word);
const expanded = (word: string) => ALIASES.get(word.toLowerCase()) ?? [word.toLowerCase()];

/** It is the name of a command, or another name for one. */
export const isCommand = (word: string): boolean => isName(expanded(word)[0] ?? '');

/** Whether or not it is spelt right. A path of several parts does not. */
export const looksLikeCommand = (text: string): boolean => /^[/\\]+[^/\\]*$/.test(firstWord(text)[0]);

/** The first word, and the rest as it was typed. */
export function firstWord(text: string): [word: string, rest: string] {
  const trimmed = text.trim();
  const end = trimmed.search(/\s|$/);
  return [trimmed.slice(0, end), trimmed.slice(end).trimStart()];
}

/** From a terminal or a chat, with or without a leading slash. A note or a message needs no quotes, and is kept as typed. */
export function parseLine(text: string): Command {
  const [word, rest] = firstWord(text.trimStart().replace(/^\//, ''));
  const [name = ''] = expanded(word);
  const { text: words, extras } =
    isName(name) && name !== 'approvals'
      ? splitFlags(rest, FLAGS[name] ?? [])
      : { text: rest, extras: undefined };
  const args = ENDS_IN_TEXT.includes(name) ? firstWord(words) : words.split(/\s+/);
  return parseArguments([word, ...args.filter(Boolean)], extras);
}

/** From words that a shell has already split, and whose flags have been taken out. */
export function parseArguments([word = '', ...given]: string[], extras?: ApprovalExtras): Command {
  const [name = '', ...args] = [...expanded(word), ...given];
  if (!isName(name)) {
    throw misuse(`"${word}" is not a command. Use one of: ${Object.keys(USAGE).join(', ')}.`);
  }
  const withUsage = (what: string) => misuse(`${what}. Usage: ${USAGE[name]}`);
  const required = (value: string | undefined, what: string) => {
    if (!value) throw withUsage(`${what} is missing`);
    return value;
  };
  const [first, ...others] = args;
  const text = others.join(' ').trim() || undefined;
  if (name !== 'approvals' && !ENDS_IN_TEXT.includes(name) && args.length > (name === 'tasks' ? 0 : 1)) {
    throw withUsage('There are too many words');
  }

  switch (name) {
    case 'approvals':
      return { name, filter: filterIn(args) };
    case 'approve':
    case 'reject':
      return { name, gate: required(first, "The gate's id"), note: text, extras };
    case 'show':
      return { name, gate: required(first, "The gate's id") };
    case 'tasks':
      return { name };
    case 'why':
      return { name, task: required(first, 'The task') };
    case 'follow':
      return { name, task: first === undefined ? undefined : required(first, 'The task') };
    case 'intervene':
      return { name, task: required(first, 'The task'), message: required(text, 'The message') };
    case 'stop':
      return { name, task: required(first, 'The task'), note: text };
    case 'restart':
      return { name, task: required(first, 'The task'), note: text, extras };
  }
}

function filterIn(args: string[]): Filter {
  const allowed = `Use one of: ${FILTERS.join(', ')}.`;
  const words = args.filter((arg, index) => arg !== '--filter' || index === args.length - 1);
  const [filter = 'all', ...others] = words.map((arg) => {
    const word = arg.replace(/^--filter(=|$)/, '');
    const known = FILTERS.find((each) => each === word.toLowerCase());
    if (!known) throw misuse(`"${word}" is not a filter. ${allowed}`);
    return known;
  });
  if (others.some((other) => other !== filter)) throw misuse(`Give one filter. ${allowed}`);
  return filter;
}
