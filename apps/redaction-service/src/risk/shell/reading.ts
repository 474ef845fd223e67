// Whether a command only reads. Anything that the tables do not vouch for does not.
import { ANSWERS_HELP, LOADS_PLUGINS_FOR_HELP, VERSION_OPTIONS } from '../tables/help';
import { CLOUD_READERS, READERS } from '../tables/readers';
import { type Arg, type Command, hasOption, valuesOf } from './command';
import { indexByProgram, surelyMatches } from './pattern';
import { awkOnlyReads, sedEffect } from './text-programs';

const BY_PROGRAM = indexByProgram([[READERS, true]]);
const SYSTEM_PATH = /^(?:\/(?:usr\/(?:local\/)?|opt\/homebrew\/)?s?bin\/)?[^/A-Z]{1,64}$/;

/** `./ls` is whatever the checkout says it is. */
export const isSystemProgram = ({ value, dynamic }: Arg): boolean => !dynamic && SYSTEM_PATH.test(value);

export function asksForHelp({ program, args }: Command): boolean {
  if (!ANSWERS_HELP.has(program) || args.some(({ dynamic }) => dynamic)) return false;
  const words = args.map(({ value }) => value);
  if (LOADS_PLUGINS_FOR_HELP.has(program) && words.includes('--help')) return false;
  if (words.length === 1) return ['--version', '--help', VERSION_OPTIONS.get(program)].includes(words[0]);
  const takesSubcommands = ANSWERS_HELP.get(program) === 'after subcommands';
  const subcommands = words.slice(0, -1);
  const passesOn =
    program === 'docker' ? /^(?:run|exec|debug|create)$/ : /^(?:run|exec|x|ssh|debug|submodule|bisect)$/;
  const runsAnother = subcommands.some((word) => passesOn.test(word));
  const plain = subcommands.every((word) => /^[a-z][a-z0-9-]{0,40}$/.test(word));
  return takesSubcommands && words.at(-1) === '--help' && plain && (subcommands.length === 1 || !runsAnother);
}

export function onlyReads(command: Command): boolean {
  const { program, operands, args } = command;
  // Terragrunt takes Terraform's subcommands, but first runs the project's hooks and fetches its modules.
  if (command.name.value.endsWith('terragrunt')) return false;
  if (program === 'printf') return startsWithFormat(command);
  if (program === 'aws' && namesOutputFile(command)) return false;
  if (program === 'sed') return sedEffect(command) === 'reads';
  if (program === 'awk') return awkOnlyReads(command);
  if (program === 'find')
    return args.every(({ value, opaque }) => !opaque && !/^-(?:delete$|fprint|fls$)/.test(value));
  if (program === 'uniq' || program === 'xxd') {
    // A second operand is the file to write.
    const single = operands.length <= 1 && !operands.some(({ value, bulk }) => bulk || /[*?[]/.test(value));
    return single && !args.some(({ opaque }) => opaque);
  }
  if (program === 'date') {
    const formats = operands.every(({ value }) => value.startsWith('+'));
    return (
      formats &&
      !args.some(({ opaque }) => opaque) &&
      !command.options.some(({ word }) => /^(?:--|-[uR]{0,2})s/.test(word))
    );
  }
  if (program === 'tar') return tarOnlyLists(command);
  if (program === 'git' && !valuesOf(command, '-c').every(isHarmlessGitSetting(command))) return false;

  // `git config` takes whatever follows the key as its value, even if that looks like an option.
  const key = program === 'git' && operands[0]?.value === 'config' ? operands[1] : undefined;
  if (key?.value.includes('.') && key.index < args.length - 1) return false;

  // Not barred in the table, where any bar also refuses `kubectl logs "$POD"`.
  if (program === 'kubectl' && hasOption(command, '--profile', '--log-file')) return false;

  // A kubeconfig can name a program to run, so only the user's own is trusted.
  if (valuesOf(command, '--kubeconfig').some(({ value }) => !/^(?:~|\$HOME)\/\.kube\/\w/.test(value)))
    return false;

  const cloud = CLOUD_READERS.get(program);
  if (cloud) {
    const verb = operands.find(({ value }) => cloud.reads(value) || cloud.acts(value));
    const path = operands.filter(({ index }) => index <= (verb?.index ?? -1));
    const certain = path.every(({ dynamic, follows }) => !dynamic && !follows);
    const last = operands.filter(({ follows }) => !follows).length <= path.length + cloud.names;
    // After a verb that we do not know, `list` is the name of what it acts on.
    const followsGroup = path.length <= 2 || cloud.isGroup(path.at(-2)!.value);
    return verb !== undefined && cloud.reads(verb.value) && certain && last && followsGroup;
  }
  return BY_PROGRAM.get(program)?.some(([pattern]) => surelyMatches(pattern, command)) ?? false;
}

/** Otherwise `-v` may come first, and set a variable. The shell drops a word that turns out empty. */
const startsWithFormat = ({ args: [first] }: Command): boolean =>
  first !== undefined && !first.opaque && /^(?!-v)[^$`{*?[]/.test(first.value);

/** Before the subcommand, `-c` sets configuration, and much of that names a program to run. */
export const isHarmlessGitSetting =
  ({ args, operands }: Command) =>
  ({ value }: Arg): boolean =>
    args.findIndex((arg) => arg.value.endsWith(value)) > (operands[0]?.index ?? args.length) ||
    /^(?:color\.\w{1,20}|core\.quotepath|user\.(?:name|email))=|^core\.pager=(?:cat)?$/i.test(value);

/** An AWS call that streams its answer takes the file to write as its only bare operand. */
const namesOutputFile = ({ operands }: Command): boolean =>
  operands[1]?.value.startsWith('get-') === true && operands.slice(2).some(({ follows }) => !follows);

function tarOnlyLists(command: Command): boolean {
  const [first, ...rest] = command.args;
  const lists = /^-?[vzjJf]{0,4}t[vzjJf]{0,4}$/.test(first?.value ?? '') || hasOption(command, '--list');
  const harmless = /^(?:[^-][^:]{0,4096}|-[vzjJf]{1,4}|--(?:file|list|verbose|gzip|wildcards))$/;
  return (
    lists &&
    /^(?:--list|-?[tvzjJf]{1,8})$/.test(first?.value ?? '') &&
    rest.every(({ value, opaque }) => !opaque && harmless.test(value))
  );
}

export const hasReadingForm = (program: string): boolean => BY_PROGRAM.has(program);
