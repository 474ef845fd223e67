// Variables: what they hold, and whether setting one changes what runs.
import { namesSecret } from '../paths';
import { REASONS } from '../tables/reasons';
import { mayBeSecretVariable } from '../tables/secrets';
import { isHarmlessVariable, isSecretVariable, isSteeringVariable, runsItsValue } from '../tables/variables';
import { type Arg, literal, NOTHING } from './command';
import type { Line } from './line';

export function assign(
  name: string,
  values: Arg[],
  reach: 'shell' | 'exported',
  source: string,
  line: Line,
): void {
  checkVariableName(name, 'set', source, line);
  if (reach === 'exported' ? !isHarmlessVariable(name) : isSteeringVariable(name)) line.actsUnseen();
  for (const { value } of values) {
    checkSubscript(value, line);
    if (runsItsValue(name)) line.suspect(source, () => line.script(value, NOTHING));
  }
  // Earlier values stay, because the text does not show which branches run.
  const latest = values.length > 0 ? values : [{ ...literal(`$${name}`), dynamic: true, opaque: true }];
  const all = [...latest, ...(line.variables.get(name) ?? [])];
  line.budget.spend(all.length);
  line.variables.set(name, [...new Map(all.map((arg) => [arg.value, arg])).values()]);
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
