// Variables: what they hold, and whether setting one changes what runs.
import { noteVariable } from '../effects/variables';
import { namesSecret } from '../paths';
import { REASONS } from '../tables/reasons';
import { mayBeSecretVariable } from '../tables/secrets';
import {
  isHarmlessVariable,
  isSecretVariable,
  isSetByShell,
  isSteeringVariable,
  runsItsValue,
} from '../tables/variables';
import { type Arg, literal, NOTHING } from './command';
import type { Walk } from './walk';

const unknownValue = (name: string): Arg => ({
  ...literal(`$${name}`),
  dynamic: true,
  opaque: true,
  unseen: 'data',
});

const doubtOf = ({ opaque, unseen, numeric }: Arg): number =>
  [opaque, unseen, unseen === 'data', !numeric].filter(Boolean).length;

export function assign(
  name: string,
  values: Arg[],
  reach: 'shell' | 'exported',
  source: string,
  walk: Walk,
): void {
  checkVariableName(name, 'set', source, walk);
  if (!isHarmlessVariable(name) && (reach === 'exported' || isSteeringVariable(name))) {
    walk.acts();
    noteVariable(name, values, walk.effects);
  }
  for (const { value } of values) {
    checkSubscript(value, walk);
    if (runsItsValue(name)) walk.suspect(source, () => walk.script(value, NOTHING));
  }
  // Earlier values stay, because the text does not show which branches run.
  const latest = values.length > 0 ? values : [unknownValue(name)];
  if (walk.readInLoop?.has(name) && !latest.every(({ numeric }) => numeric)) walk.actsUnseen();
  const all = [...latest, ...(walk.variables.get(name) ?? [])];
  walk.budget.spend(all.length);
  const distinct = new Map<string, Arg>();
  for (const arg of all) {
    // Where a guess and a certain value have the same text, the guess counts.
    const earlier = distinct.get(arg.value);
    if (!earlier || doubtOf(arg) > doubtOf(earlier)) distinct.set(arg.value, arg);
  }
  walk.variables.set(name, [...distinct.values()]);
}

export function valuesOfVariable(name: string, walk: Walk): Arg[] {
  const assigned = walk.variables.get(name) ?? [];
  if (isSetByShell(name))
    return assigned.length > 0
      ? assigned.map((arg) => ({ ...arg, opaque: true, unseen: 'data', numeric: false }))
      : [unknownValue(name)];
  if (!assigned.some(({ opaque, unseen }) => opaque && unseen === 'data')) walk.readInLoop?.add(name);
  return assigned;
}

export function checkVariableName(
  name: string,
  use: 'read' | 'set' | 'print',
  source: string,
  walk: Walk,
): void {
  if (name.startsWith('HOLDPOINT_')) walk.flag(REASONS.holdpointSettings, source);
  else if (use === 'print' && isSecretVariable(name)) walk.flag(REASONS.credentialVariable, source);
}

/** What a server answers is not the token that it was asked with. */
const ANSWER = /\$\(curl (?![^()]{0,2000}(?:-v|-w|--write|--trace|[;|&]))[^()]{1,2000}\)/g;

/** The variables whose values an argument holds. `${TOKEN:+set}` and `${#TOKEN}` show nothing of the value. */
export const variablesShownBy = ({ value, dynamic }: Arg): string[] =>
  dynamic
    ? [...value.replace(ANSWER, '').matchAll(/\$\{?(\w{1,100})\b(?!:?\+)/g)].map(([, name = '']) => name)
    : [];

export const mayBeSecret = (name: string): boolean =>
  namesSecret(name) || mayBeSecretVariable(name.toLowerCase());

export const expandsSecret = (arg: Arg): boolean => variablesShownBy(arg).some(mayBeSecret);

/** Bash runs a substitution in an array subscript even when it was quoted, as in `let 'a[$(…)]'`. */
export function checkSubscript(text: string, walk: Walk): void {
  const start = text.search(/\w\[[^\]]{0,64}(?:\$\(|`)/);
  if (start < 0) return;
  walk.actsUnseen();
  const subscript = text.slice(start + 2, Math.max(text.lastIndexOf(']'), start + 2) || undefined);
  walk.suspect(text, () => walk.script(`: ${subscript}`, NOTHING));
}
