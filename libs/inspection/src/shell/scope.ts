// What "allow for this task" covers.
import { NEVER_GRANTED, NO_SUBCOMMANDS, SUBCOMMAND_DEPTHS } from '../tables/scopes';
import { type Command, valuesOf } from './command';
import { CommandTable } from './command-table';
import { isHarmlessGitSetting } from './reading';
import { sedEffect } from './text-programs';

const NEVER = CommandTable.of(NEVER_GRANTED);
const DEPTHS = new CommandTable(SUBCOMMAND_DEPTHS.map(({ commands, depth }) => [commands, depth]));
const PLAIN_NAME = /^[\w@.:/+~[-]{1,200}$/;

export function scopeOf(command: Command): string | null {
  const { name, program, operands, options } = command;
  if (name.dynamic || !PLAIN_NAME.test(name.value)) return null;
  if (NEVER.mightName(command)) return null;
  if (program === 'sed' && sedEffect(command) === 'unknown') return null;
  if (program === 'git' && !valuesOf(command, '-c').every(isHarmlessGitSetting(command))) return null;
  if (NO_SUBCOMMANDS.has(program)) return name.value;

  const listed = DEPTHS.matches(command)[0]?.entry;
  const depth = listed === 'all' ? operands.length : (listed ?? 1);
  const path = operands
    .filter(({ follows }, position) => position === 0 || listed !== 'all' || !follows)
    .slice(0, depth);
  if (path.some(({ dynamic, value }) => dynamic || !PLAIN_NAME.test(value))) return null;
  // After an unknown option, the next word may be its value and not the subcommand.
  const end = path.at(-1)?.index ?? -1;
  if (options.some(({ known, index }) => !known && index < end)) return null;
  return [name.value, ...path.map(({ value }) => value)].join(' ');
}
