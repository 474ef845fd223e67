// Shells and interpreters: a script is known by its name, and other code is not known.
import { type Arg, type Command, commandOf } from '../shell/command';
import type { Walk } from '../shell/walk';
import type { Effects } from './effects';
import { noteStrayPaths } from './files';
import { noteSubstitution } from './perl';
import { noteScript } from './projects';

/** Options that load no code of their own choosing. */
const PLAIN_OPTION =
  /^(?:-[euxvoBOIsSEWX]{1,6}|pipefail|faulthandler|dev|utf8|importtime|ignore|error|--(?:no-warnings|enable-source-maps|watch|experimental-(?:strip-types|vm-modules)|max-old-space-size=\d{1,6}|env-file=[\w./-]{1,200}|import(?:=tsx)?|loader|require|test[\w=-]{0,60}|check)|tsx|ts-node\/(?:register|esm))$/;
const ACTIVATION = /(?:^|\/)\.?(?:venv[\w.-]{0,12}|env)\/bin\/activate$/;

/** `shown` is shell text that the walk goes on to read. */
export function noteInterpreter(
  command: Command,
  how: 'syntax' | 'shown' | 'inline' | 'file',
  flags: string[],
  first: Arg | undefined,
  rest: Arg[],
  walk: Walk,
): void {
  const { effects } = walk;
  if (how === 'shown') return;
  if (
    command.program === 'perl' &&
    how === 'inline' &&
    first &&
    noteSubstitution(flags, first, rest, effects)
  )
    return;
  if (how === 'inline' || (how === 'file' && !flags.every((flag) => PLAIN_OPTION.test(flag))))
    return effects.unknown('code');
  const isActivation = first && ACTIVATION.test(first.value) && effects.staysInProject(first);
  if (how === 'syntax' || isActivation || flags.includes('--test') || flags.includes('--check')) {
    effects.here('check');
    noteStrayPaths(command.args, 'write', effects);
  } else if (!first || first.value === '-' || flags.includes('-s')) effects.unknown('code');
  else if (first.value !== '-m')
    noteScript(commandOf(first, rest, command.input, command.source), effects, walk);
}

/** `python -m NAME` runs a module, which need not be the program of that name. */
export function noteModule([name]: Arg[], effects: Effects, read: () => void): void {
  const found = effects.apart(read);
  effects.keep(found.filter(({ kind, target }) => kind !== 'run' || target !== 'build'));
  if (name?.value === 'build') effects.here('check');
  else if (name?.value === 'venv') effects.here('install');
  else if (!found.some(({ kind }) => kind !== 'read' && kind !== 'write'))
    effects.add('run', { target: `python -m ${name?.value}` });
}
