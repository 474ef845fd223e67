// The shell's own commands that set or show variables.
import { type Arg, type Command, hasOption, literal, valuesOf } from './command';
import type { Walk } from './walk';
import { assign, checkSubscript, checkVariableName, variablesShownBy } from './variables';

/** `-v NAME[…]` evaluates the subscript, and unseen text may supply either word or both. */
const mayTestSubscript = ({ value, opaque, loose, unseen }: Arg, next?: Arg): boolean =>
  (opaque && loose === true && unseen !== undefined) ||
  ((opaque || value === '-v') &&
    next !== undefined &&
    (next.unseen !== undefined || next.value.includes('[')));

export function inspectBuiltin(command: Command, walk: Walk): void {
  const { program, operands, args, input, source } = command;
  if (['test', '[', 'printf', 'read', 'let', 'declare', 'typeset', 'local', 'unset'].includes(program)) {
    for (const { value } of args) checkSubscript(value, walk);
  }
  if (program === 'test' || program === '[') {
    if (args.some((arg, index) => mayTestSubscript(arg, args[index + 1]))) walk.actsUnseen();
  } else if (program === 'read') {
    const values = input.paths.map((path): Arg => ({
      ...literal(path),
      bulk: true,
      opaque: true,
      unseen: 'data',
    }));
    const names = [...operands, ...valuesOf(command, '-a')];
    if (names.some(({ value, dynamic }) => dynamic || /\W/.test(value))) walk.actsUnseen();
    for (const { value } of names) assign(value, values, 'shell', source, walk);
  } else if (program === 'printenv') {
    for (const { value } of operands) checkVariableName(value, 'print', source, walk);
  } else if (program === 'unset' || program === 'export') {
    for (const { value } of operands) checkVariableName(value, 'set', source, walk);
    // With no PATH, a shell looks for programs in the working folder.
    const mayBePath = ({ value, dynamic, unseen }: Arg) => dynamic || unseen || /^path$/i.test(value);
    if (program === 'unset' && operands.some(mayBePath)) walk.actsUnseen('variable');
  } else if (program === 'echo' || program === 'printf') {
    for (const name of operands.flatMap(variablesShownBy)) checkVariableName(name, 'print', source, walk);
  } else if (
    input.dumpsVariables &&
    (program === 'grep' || program === 'rg') &&
    !hasOption(command, '-v', '-c', '-q')
  ) {
    for (const [name] of args.flatMap(({ value }) => [...value.toUpperCase().matchAll(/\w{1,100}/g)])) {
      checkVariableName(name === 'HOLDPOINT' ? 'HOLDPOINT_' : name, 'print', source, walk);
    }
  }
}
