// What applying a configuration did, or would do, in words.
import { bad, code, count, faint, good, indented, type Line, line, warning } from '@holdpoint/console';
import { printYaml } from '@holdpoint/console/policy-text';
import type { ConfigChange, ConfigItem, ConfigResult } from '@holdpoint/contracts';
import { diffLines } from './changes';

const MOST_UNLISTED = 10;

export const isRemoval = ({ after }: ConfigChange): boolean => after === null;
const isAddition = ({ before }: ConfigChange) => before === null;

export function configLines({ applied, changes, unlisted, warnings }: ConfigResult): Line[] {
  const [added, removed] = [changes.filter(isAddition), changes.filter(isRemoval)];
  const changed = changes.length - added.length - removed.length;
  const tally = (add: string, change: string, remove: string) =>
    `${added.length} ${add}, ${changed} ${change}, ${removed.length} ${remove}.`;
  const summary = applied
    ? line(good('Applied: '), tally('added', 'changed', 'removed'))
    : line('Not applied yet: ', tally('to add', 'to change', 'to remove'));
  const isSpent = ({ kind }: ConfigItem) => kind === 'person' || kind === 'agent';
  const parts = [
    changes.flatMap(changeLines),
    warnings.map((text) => warning(`Warning: ${text}`)),
    [
      ...unlistedLines(unlisted),
      changes.length === 0 ? line('Nothing to change.') : summary,
      ...(!applied && removed.some(isSpent)
        ? [warning('The name of a removed person or agent can never be used again.')]
        : []),
    ],
    applied ? nextSteps(added) : [],
  ];
  return parts
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (index > 0 ? [[], ...lines] : lines));
}

const titleOf = ({ kind, name }: ConfigItem) =>
  kind === 'rules' ? "the workspace's rules" : `${kind} ${name}`;

function changeLines(change: ConfigChange): Line[] {
  const { before, after } = change;
  if (!after) return [bad(`- ${titleOf(change)}`)];
  if (!before) return [line(good(`+ ${titleOf(change)}`), faint(gistOf(after)))];
  const [old, current] = [before, after].map((state) => printYaml(state, { shortLists: true }));
  return [warning(`~ ${titleOf(change)}`), ...indented(diffLines(old!, current!))];
}

/** Its names and lists. A policy is in the file, and too long for this. */
function gistOf(state: object): string {
  const parts = Object.entries(state).flatMap(([field, value]: [string, unknown]) =>
    typeof value === 'string' || (Array.isArray(value) && value.length > 0)
      ? `${field}: ${[value].flat().join(', ')}`
      : [],
  );
  return parts.length > 0 ? ` (${parts.join('; ')})` : '';
}

function unlistedLines(unlisted: ConfigItem[]): Line[] {
  if (unlisted.length === 0) return [];
  const rest = unlisted.length - MOST_UNLISTED;
  const names = [
    ...unlisted.slice(0, MOST_UNLISTED).map(titleOf),
    ...(rest > 0 ? [count(rest, 'other')] : []),
  ];
  return [line(`Not in the file, and kept without --prune: ${names.join(', ')}.`)];
}

function nextSteps(added: ConfigChange[]): Line[] {
  const has = (wanted: ConfigItem['kind']) => added.some(({ kind }) => kind === wanted);
  return [
    ...(has('person')
      ? [line('New people use company sign-in, or a link from ', code('holdpoint people invite NAME'))]
      : []),
    ...(has('agent')
      ? [line('A new agent gets its token from ', code('holdpoint tokens issue --agent NAME'))]
      : []),
    ...added.flatMap(({ name, secret }) =>
      secret ? [faint(`The signing secret of the webhook to ${name} is shown only once:`), code(secret)] : [],
    ),
  ];
}
