// Whether a command that only reads may still show a secret. If so, it is `other`, and policy rules on it.
import { mayBeCredential, namesSecret, resolvePath } from '../paths';
import * as SECRETS from '../tables/secrets';
import { type Command, hasOption } from './command';
import { fileOperands, openedPaths } from './files';
import { CommandTable } from './command-table';
import { expandsSecret, mayBeSecret } from './variables';

const LISTS = CommandTable.of(SECRETS.SECRET_LISTS);
const SHOWING = CommandTable.of(SECRETS.MAY_SHOW_SECRETS);
const FIELD_PRINTERS = CommandTable.of(SECRETS.FIELD_PRINTERS);

/** `search` if it only looks for words that often stand beside one. */
export function mayShowSecrets(command: Command, folder: string): 'value' | 'search' | undefined {
  const { program, args } = command;
  if (program !== 'test' && program !== '[' && args.some(expandsSecret)) return 'value';
  if (LISTS.surelyNames(command)) return undefined;
  const shows =
    SHOWING.mightName(command) ||
    (FIELD_PRINTERS.mightName(command) && namesSecretField(command)) ||
    showsEnvironment(command) ||
    openedPaths(command).some((path) => mayBeCredential(path, folder));
  return shows ? 'value' : searchesForSecrets(command) ? 'search' : undefined;
}

function namesSecretField(command: Command): boolean {
  const { program, args, operands } = command;
  // The kind of resource that the text does not show may be `secret`.
  if (program === 'kubectl' && operands[0]?.value === 'get' && operands[1]?.opaque) return true;
  return args.some(({ value }) => namesSecret(value));
}

function showsEnvironment({ program, operands }: Command): boolean {
  if (program === 'printenv') return operands.some(({ value, dynamic }) => dynamic || mayBeSecret(value));
  if (program === 'ps') return operands.some(({ value }) => SECRETS.PS_WITH_ENVIRONMENT.test(value));
  if (program !== 'jq' && program !== 'yq') return false;
  return operands.some(
    ({ value }) => !/^[\w-]{1,100}[./]\w/.test(value) && SECRETS.READS_BEYOND_INPUT.test(value),
  );
}

/** `grep -r password src` finds code. In settings, hidden files, a pipe or outside the project, it finds values. */
function searchesForSecrets(command: Command): boolean {
  const { program, args, operands } = command;
  if (!SECRETS.SEARCHERS.has(program) && !(program === 'git' && operands[0]?.value === 'grep')) return false;
  const files = fileOperands(command);
  const fileIndexes = new Set(files.map(({ index }) => index));
  const words = args.filter((_, index) => !fileIndexes.has(index)).map(({ value }) => value);
  if (words.some((word) => SECRETS.SECRET_VALUE.test(word))) return true;
  // Beside `FAIL`, `PASS` is a test's result.
  const withoutResults = (word: string) => (word.includes('FAIL') ? word.replace(/\bPASS\b/, '') : word);
  if (!words.map(withoutResults).some(namesSecret)) return false;

  const skipsHidden = ['rg', 'ag', 'git'].includes(program) && !hasOption(command, '--hidden', '-u', '-.');
  const onlySource = words.some((word) => word.includes('*.') && SECRETS.SOURCE_FILE.test(word));
  const paths = files.length === 0 ? ['.'] : files.map(({ value }) => resolvePath(value, ''));
  return paths.some((path) =>
    path === '.'
      ? !skipsHidden && !onlySource
      : /^[/~$]|^\.\./.test(path) || SECRETS.SETTINGS_FILE.test(path),
  );
}
