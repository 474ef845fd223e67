// The danger of a command by its own name, subcommand and options.
import type { Danger } from '../findings';
import { dangersOfStatements } from '../statements';
import { DANGER_RULES } from '../tables/danger';
import { VERB_RULES } from '../tables/danger/verbs';
import { IGNORES_HELP } from '../tables/help';
import { NO_SUBCOMMANDS } from '../tables/scopes';
import { DRY_RUN_OPTIONS } from '../tables/options';
import { HARMLESS_NAME_WORDS, SCRIPT_DANGERS, SCRIPT_RUNNERS } from '../tables/scripts';
import { DATABASE_CLIENTS } from '../tables/statements';
import { baseName, wordsOfName } from '../text';
import { type Command, hasOption, valuesOf } from './command';
import { CommandTable } from './command-table';
import { dangerOfDeletion } from './deletion';
import { dangerOfPermissions } from './permissions';
import { READING } from './reading';
import { dangerOfRequest } from './requests';
import { WRAPPING } from './wrappers';

const RULES = new CommandTable(DANGER_RULES);
const VERBS = new CommandTable(VERB_RULES);
const RUNNERS = new CommandTable(SCRIPT_RUNNERS.map(({ commands, targets }) => [commands, targets]));

export function dangersOf(command: Command, folder: string, root: string): Danger[] {
  const listed = RULES.matches(command).map(({ entry }) => entry);
  const found = listed.length > 0 ? listed : [...dangersOfScripts(command), ...dangersOfVerbs(command)];
  const rehearsed = found.length > 0 && (isDryRun(command) || (listed.length > 0 && endsInHelp(command)));
  return [
    ...found.filter(({ family }) => !rehearsed || family === 'credentials' || family === 'holdpoint'),
    ...dangersOfQueries(command),
    dangerOfDeletion(command, folder, root),
    dangerOfPermissions(command),
    dangerOfRequest(command),
  ].filter((danger) => danger !== undefined);
}

/** A tool of the danger tables prints its usage, unless the word may be a value or is passed on to something else. */
function endsInHelp({ program, args }: Command): boolean {
  const words = args.map(({ value }) => value);
  const isPlain = words.slice(0, -1).every((word) => /^[a-z][a-z0-9:-]{0,40}$/.test(word) && word !== 'run');
  return words.at(-1) === '--help' && isPlain && !IGNORES_HELP.has(program);
}

/** Only a tool that is known to honour the option is believed: a script may ignore it. */
function isDryRun({ program, options, operands }: Command): boolean {
  const names = DRY_RUN_OPTIONS.get(program);
  if (!names || operands[0]?.value === 'run' || options.some(({ name }) => name === '--no-dry-run'))
    return false;
  const last = options.findLast(({ name }) => names.has(name));
  return last !== undefined && !last.disputed && /^(?:true|client|server|)$/.test(last.value?.value ?? '');
}

/** A program that no table knows is taken at its word when its subcommand is `deploy`, `db reset` or the like. */
function dangersOfVerbs(command: Command): Danger[] {
  const { program } = command;
  const isKnown = [RULES, RUNNERS, READING, WRAPPING].some((table) => table.knows(program));
  if (isKnown || NO_SUBCOMMANDS.has(program) || hasOption(command, '--dry-run', '--help')) return [];
  return VERBS.matches(command, '*').map(({ entry }) => entry);
}

function dangersOfScripts(command: Command): Danger[] {
  const { name, program, args, operands } = command;
  const isScript =
    /\.(?:sh|bash|py|rb|[cm]?[jt]s|ps1|php|pl)$/.test(program) || /^[^/].{0,200}\//.test(name.value);
  const names = isScript ? [baseName(name.value), operands[0]?.value ?? ''] : [];
  if (/^(?:deploy|migrate|publish|release|db)(?:$|[:_-])/.test(program) && !isScript) names.push(program);
  if (names.length > 0 && HARMLESS_NAME_WORDS.has(operands[0]?.value ?? '')) return [];

  for (const { entry: targets, start } of RUNNERS.matches(command)) {
    const following = operands.filter(({ index, value }) => index >= start && !value.includes('='));
    const certain = following.findIndex(({ follows }) => !follows);
    const count = targets === 'all' || certain < 0 ? args.length : certain + 1;
    names.push(...following.slice(0, count).map(({ value }) => (program === 'go' ? baseName(value) : value)));
  }
  if (program === 'cargo' && operands[0]?.value === 'run')
    names.push(...valuesOf(command, '--bin').map(({ value }) => value));
  return names.flatMap(dangersOfScriptName);
}

function dangersOfScriptName(name: string): Danger[] {
  if (/[\s/]/.test(name)) return [];
  const all = wordsOfName(name);
  // `build-and-deploy` deploys, though `build-deploy-image` does not.
  const words = all.slice(all.lastIndexOf('and') + 1);
  if (words.some((word) => HARMLESS_NAME_WORDS.has(word))) return [];
  return SCRIPT_DANGERS.filter(({ names }) =>
    names.some((needed) => needed.every((word) => all.includes(word))),
  );
}

function dangersOfQueries({ program, args, options, input }: Command): Danger[] {
  const language = DATABASE_CLIENTS.get(program);
  if (!language) return [];
  const plain = args.map(({ value }) => value).filter((value) => !value.startsWith('-'));
  const attached = options.flatMap(({ value }) => value?.value ?? []);
  const texts = [...(language === 'redis' ? [plain.join(' ')] : plain), ...attached, ...input.texts];
  return [...new Set(texts)].flatMap((text) => dangersOfStatements(language, text));
}
