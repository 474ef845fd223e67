// Whether a command only reads. Anything that the tables do not vouch for does not.
import { CLOUD_READERS } from '../tables/cloud-readers';
import { GLOBAL_BARS, NAMES_A_HOST } from '../tables/exceptions';
import {
  ANSWERS_HELP,
  LOADS_PLUGINS_FOR_HELP,
  OWN_SUBCOMMANDS,
  SCRIPT_OR_SUBCOMMAND,
  SHORT_HELP,
  VERSION_OPTIONS,
} from '../tables/help';
import { OPTIONS_FIRST } from '../tables/options';
import { READERS } from '../tables/readers';
import { type Arg, type Command, commandOf, hasOption, mayBeMisread, mayShift, valuesOf } from './command';
import { CommandTable } from './command-table';
import { awkOnlyReads, sedEffect } from './text-programs';

export const READING = CommandTable.of(READERS);
const BARS = CommandTable.of(GLOBAL_BARS);
const SENDERS = CommandTable.of(NAMES_A_HOST);
const SYSTEM_PATH = /^(?:\/(?:usr\/(?:local\/)?|opt\/homebrew\/)?s?bin\/)?[^/A-Z]{1,64}$/;

/** `./ls` is whatever the checkout says it is. */
export const isSystemProgram = ({ value, dynamic }: Arg): boolean => !dynamic && SYSTEM_PATH.test(value);

export function asksForHelp({ program, args }: Command): boolean {
  if (!ANSWERS_HELP.has(program) || args.some(({ dynamic }) => dynamic)) return false;
  const words = args.map(({ value }) => value);
  if (LOADS_PLUGINS_FOR_HELP.has(program) && words.includes('--help')) return false;
  if (words.length === 1)
    return ['--version', '--help', VERSION_OPTIONS.get(program), SHORT_HELP.has(program) && '-h'].includes(
      words[0],
    );
  // Any other word is the name of a script, which is handed the option.
  if (SCRIPT_OR_SUBCOMMAND.has(program))
    return words.length === 2 && words[1] === '--help' && OWN_SUBCOMMANDS.has(words[0] ?? '');
  const takesSubcommands = ANSWERS_HELP.get(program) === 'after subcommands';
  const subcommands = words.slice(0, -1);
  const passesOn =
    program === 'docker' ? /^(?:run|exec|debug|create)$/ : /^(?:run|exec|x|ssh|debug|submodule|bisect)$/;
  // Git hands the words after an alias to whatever that runs.
  const runsAnother = program === 'git' || subcommands.some((word) => passesOn.test(word));
  const plain = subcommands.every((word) => /^[a-z][a-z0-9-]{0,40}$/.test(word));
  return takesSubcommands && words.at(-1) === '--help' && plain && (subcommands.length === 1 || !runsAnother);
}

export function onlyReads(command: Command): boolean {
  const { program, operands, args } = command;
  // Terragrunt takes Terraform's subcommands, but first runs the project's hooks and fetches its modules.
  if (command.name.value.endsWith('terragrunt')) return false;
  if (breaksGlobalBar(command) || sendsData(command)) return false;
  if (OPTIONS_FIRST.has(program) && hasOptionAfterOperand(command)) return false;
  if (program === 'printf') return startsWithFormat(command);
  if (program === 'aws' && namesOutputFile(command)) return false;
  if (program === 'sed') return sedEffect(command) === 'reads';
  if (program === 'awk') return awkOnlyReads(command);
  if (program === 'find') return args.every(isPlainToFind);
  if (program === 'uniq' || program === 'xxd') return namesOneFile(command);
  if (program === 'date') {
    const formats = operands.every(({ value }) => value.startsWith('+'));
    const sets = command.options.some(({ name, word }) => /^--?s/.test(name) && !word.startsWith('-I'));
    return formats && !sets && !mayBeMisread(command);
  }
  if (program === 'tar') return tarOnlyLists(command);
  if (program === 'git') return gitOnlyReads(command);

  // A kubeconfig can name a program to run, so only the user's own is trusted.
  if (!valuesOf(command, '--kubeconfig').every(isOwnKubeconfig)) return false;

  const cloud = CLOUD_READERS.get(program);
  if (cloud) {
    const verb = operands.find(({ value }) => cloud.reads(value) || cloud.acts(value));
    const path = operands.filter(({ index }) => index <= (verb?.index ?? -1));
    const certain =
      path.every(({ dynamic, follows }) => !dynamic && !follows) && !mayShift(command, verb?.index ?? 0);
    const last = operands.filter(({ follows }) => !follows).length <= path.length + cloud.names;
    // After a verb that we do not know, `list` is the name of what it acts on.
    const followsGroup = path.length <= 2 || cloud.isGroup(path.at(-2)!.value);
    return verb !== undefined && cloud.reads(verb.value) && certain && last && followsGroup;
  }
  return READING.surelyNames(command);
}

/** Git's own options are judged apart, because `-C` and `-c` mean something else after the subcommand. */
function gitOnlyReads(command: Command): boolean {
  const { name, args, options, operands, input, source } = command;
  const start = operands[0]?.index ?? args.length;
  const rest = args.slice(start);
  // The configuration in another `--git-dir` can name a program to run.
  const known = options.every(({ index, known, name }) => index > start || (known && name !== '--git-dir'));
  // If `$dir` is empty in `git -C $dir log push`, the subcommand is `push`.
  const mayMatter = (index: number) =>
    index < start - 1 || rest.slice(1).some(({ value }) => value[0] !== '-');
  const steady = args
    .slice(0, start)
    .every(({ opaque, loose, unseen }, index) => !opaque && !(loose && (unseen || mayMatter(index))));
  // `git config` takes whatever follows the key as its value, even if that looks like an option.
  const key = operands[0]?.value === 'config' ? operands[1] : undefined;
  const sets = key?.value.includes('.') && key.index < args.length - 1;
  return (
    known &&
    steady &&
    !sets &&
    valuesOf(command, '-c').every(isHarmlessGitSetting(command)) &&
    READING.surelyNames(commandOf(name, rest, input, source))
  );
}

const hasOptionAfterOperand = ({ options, operands: [first] }: Command): boolean =>
  options.some(({ index }) => first && index > first.index);

export function breaksGlobalBar(command: Command): boolean {
  if (!BARS.knows(command.program)) return false;
  const mayAddOption = command.args.some(({ opaque, unseen }) => opaque && unseen);
  return mayAddOption || !BARS.permits(command);
}

const sendsData = (command: Command): boolean =>
  command.args.some(({ unseen }) => unseen) && SENDERS.mightName(command);

const isOwnKubeconfig = ({ value, unseen }: Arg): boolean =>
  !unseen && /^(?:~|\$HOME)\/\.kube(?:\/\w[\w.@-]{0,200}){1,4}$/.test(value);

/** An expansion may also end an `-exec`, and make the words after it `find`'s own again. */
const isPlainToFind = ({ value, opaque, dynamic }: Arg): boolean =>
  !opaque && !/^-(?:delete$|fprint|fls$|files0-from$)/.test(value) && !(dynamic && /[;+]|^\{/.test(value));

/** A second operand is the file to write. */
function namesOneFile(command: Command): boolean {
  const { program, operands, options } = command;
  // To `xxd`, `-bits` is one option and does not end in `-s`.
  if (program === 'xxd' && !options.every(({ word }) => /^-(?:ps|[a-zE]\d{0,9})$/.test(word))) return false;
  const mayBeSeveral = operands.some(({ value, bulk, loose }) => bulk || loose || /[*?[]/.test(value));
  return operands.length <= 1 && !mayBeSeveral && !mayBeMisread(command);
}

/** Otherwise `-v` may come first, and set a variable. The shell drops a word that turns out empty. */
const startsWithFormat = ({ args: [first] }: Command): boolean =>
  first !== undefined && !first.opaque && !first.loose && /^(?!-v)[^$`{*?[]/.test(first.value);

/** Before the subcommand, `-c` sets configuration, and much of that names a program to run. */
export function isHarmlessGitSetting(command: Command): (setting: Arg) => boolean {
  const start = command.operands[0]?.index ?? Infinity;
  const later = new Set(
    valuesOf({ ...command, options: command.options.filter(({ index }) => index > start) }, '-c'),
  );
  return (setting) =>
    later.has(setting) ||
    /^(?:color\.\w{1,20}|core\.quotepath|user\.(?:name|email))=|^core\.pager=(?:cat)?$/i.test(setting.value);
}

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
