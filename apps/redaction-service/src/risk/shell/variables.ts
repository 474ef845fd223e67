// Variables: what they hold, and whether setting one changes what runs.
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
import type { Line } from './line';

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
  line: Line,
): void {
  checkVariableName(name, 'set', source, line);
  if (!isHarmlessVariable(name) && (reach === 'exported' || isSteeringVariable(name))) line.actsUnseen();
  for (const { value } of values) {
    checkSubscript(value, line);
    if (runsItsValue(name)) line.suspect(source, () => line.script(value, NOTHING));
  }
  // Earlier values stay, because the text does not show which branches run.
  const latest = values.length > 0 ? values : [unknownValue(name)];
  if (line.readInLoop?.has(name) && !latest.every(({ numeric }) => numeric)) line.actsUnseen();
  const all = [...latest, ...(line.variables.get(name) ?? [])];
  line.budget.spend(all.length);
  const distinct = new Map<string, Arg>();
  for (const arg of all) {
    // Where a guess and a certain value have the same text, the guess counts.
    const kept = distinct.get(arg.value);
    if (!kept || doubtOf(arg) > doubtOf(kept)) distinct.set(arg.value, arg);
  }
  line.variables.set(name, [...distinct.values()]);
}

export function valuesOfVariable(name: string, line: Line): Arg[] {
  const assigned = line.variables.get(name) ?? [];
  if (isSetByShell(name))
    return assigned.length > 0
      ? assigned.map((arg) => ({ ...arg, opaque: true, unseen: 'data', numeric: false }))
      : [unknownValue(name)];
  if (!assigned.some(({ opaque, unseen }) => opaque && unseen === 'data')) line.readInLoop?.add(name);
  return assigned;
}

export function checkVariableName(
  name: string,
  use: 'read' | 'set' | 'print',
  source: string,
  line: Line,
): void {
  if (name.startsWith('HOLDPOINT_')) line.flag(REASONS.holdpointSettings, source);
  else if (use === 'print' && isSecretVariable(name)) line.flag(REASONS.credentialVariable, source);
}

/** The variables whose values an argument holds. `${TOKEN:+set}` and `${#TOKEN}` show nothing of the value. */
export const variablesShownBy = ({ value, dynamic }: Arg): string[] =>
  dynamic ? [...value.matchAll(/\$\{?(\w{1,100})\b(?!:?\+)/g)].map(([, name = '']) => name) : [];

export const mayBeSecret = (name: string): boolean =>
  namesSecret(name) || mayBeSecretVariable(name.toLowerCase());

export const expandsSecret = (arg: Arg): boolean => variablesShownBy(arg).some(mayBeSecret);

/** Bash runs a substitution in an array subscript even when it was quoted, as in `let 'a[$(…)]'`. */
export function checkSubscript(text: string, line: Line): void {
  const start = text.search(/\w\[[^\]]{0,64}(?:\$\(|`)/);
  if (start < 0) return;
  line.actsUnseen();
  const subscript = text.slice(start + 2, Math.max(text.lastIndexOf(']'), start + 2) || undefined);
  line.suspect(text, () => line.script(`: ${subscript}`, NOTHING));
}
