// For runners: which files a command names. It loads the parser and little else, so that a hook starts quickly.
import { posix } from 'node:path';
import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { isCheapToParse } from './budget';
import { INTERPRETERS, SHELLS } from './tables/interpreters';
import { baseName, byName, list, setOf } from './text';

export { SCRATCH } from './tables/effects/places';

/** The options whose value a program runs or applies. `<` is its input. */
const APPLIED = byName({
  'psql pgcli cqlsh clickhouse-client snowsql': list('-f --file --queries-file <'),
  'mysql mariadb sqlite3 duckdb redis-cli': list('< -init'),
  sqlcmd: list('-i'),
  'kubectl oc': list('-f --filename <'),
  helm: list('-f --values'),
  'terraform tofu': list('-var-file'),
  aws: list('--template-file --template-body --cli-input-json'),
  'make awk sed': list('-f --file'),
});
/** Their operands of these kinds are run or applied. */
const APPLIED_OPERANDS = byName({
  'ansible-playbook': /\.ya?ml$/,
  'bun deno mongosh uv': /\.(?:[cm]?[jt]sx?|py)$/,
  nomad: /\.(?:nomad|hcl)$/,
});
const WRAPPERS = setOf(
  'sudo doas env time timeout nice nohup exec command npx bunx uv poetry pipenv pdm bundle pnpm yarn dotenv docker kubectl ssh',
);
const MAX_NESTING = 4;

interface Simple {
  words: string[];
  folder: string;
}

/** The scripts, SQL files, manifests and plans that a command runs or applies: relative to its working folder, absolute or `~/…`. */
export function filesToAttach(command: string | string[]): string[] {
  const files = commandsOf(command).flatMap(({ words, folder }) =>
    filesOf(words).map((file) => from(folder, file)),
  );
  return [...new Set(files)].filter((file) => !/[$`*]|^-$|^\/dev\//.test(file));
}

/** Every word that may be a path, for the runner to resolve its symbolic links. */
export function pathsNamed(command: string | string[]): string[] {
  const paths = commandsOf(command).flatMap(({ words, folder }) =>
    words
      .map((word) => word.replace(/^-[\w-]{1,40}=/, ''))
      .filter((word) => /^[^-<\n][^\n]{0,4095}$/.test(word))
      .map((word) => from(folder, word)),
  );
  return [...new Set(paths)];
}

const from = (folder: string, path: string) =>
  /^[/~]/.test(path) || !folder ? path : posix.join(folder, path);

function commandsOf(command: string | string[], start = '', nesting = 0): Simple[] {
  const commands: Simple[] = [];
  let folder = start;
  const add = (words: string[]) => {
    commands.push({ words, folder });
    if (words[0] === 'cd' && words[1]) folder = from(folder, words[1]);
    const inline = words.findIndex(
      (word, index) => /^-[a-z]{0,4}c$/.test(word) && SHELLS.has(baseName(words[index - 1] ?? '')),
    );
    if (inline > 0 && nesting < MAX_NESTING)
      commands.push(...commandsOf(words[inline + 1] ?? '', folder, nesting + 1));
  };
  const visit = (node: SyntaxNode, depth: number) => {
    const outer = folder;
    if (node.type === 'Command' && node.name) {
      const redirects = node.redirects.flatMap((each) =>
        each.type === 'Redirect' && each.target
          ? [each.operator === '<' ? '<' : '<>', each.target.value]
          : [],
      );
      add(
        [node.name, ...node.args]
          .flatMap((word) => (word.type === 'Word' ? word.value : []))
          .concat(redirects),
      );
    }
    if (depth < 120) forEachChild(node, (child) => visit(child, depth + 1));
    if (node.type === 'Subshell') folder = outer;
  };
  if (Array.isArray(command)) add(command);
  else if (isCheapToParse(command)) visit(parse(command), 0);
  return commands;
}

const programOf = (word: string) => baseName(word).replace(/^(python|ruby|php|perl)[\d.]{1,8}$/, '$1');
const takesFiles = (program: string) =>
  SHELLS.has(program) || INTERPRETERS.has(program) || APPLIED.has(program) || APPLIED_OPERANDS.has(program);

function filesOf(words: string[]): string[] {
  const [name = '', ...args] = words;
  const program = programOf(name);
  const given = (options: string[]) =>
    args.flatMap((word, index) => {
      const [option = '', value] = word.split('=', 2);
      return options.includes(option) ? (value ?? args[index + 1] ?? []) : [];
    });
  const redirect = args.findIndex((word) => word === '<' || word === '<>');
  const own = redirect < 0 ? args : args.slice(0, redirect);
  const operands = own.filter(
    (word, index) =>
      !word.startsWith('-') &&
      !/^(?:-[oWX]|-[a-z]{1,4}o|--(?:require|import|loader))$/.test(own[index - 1] ?? ''),
  );

  if (WRAPPERS.has(program)) {
    const inner = args.findIndex(
      (word) => (word !== '.' && takesFiles(programOf(word))) || /^\.{1,2}\//.test(word),
    );
    const runsHere = !['docker', 'kubectl', 'ssh'].includes(program);
    if (inner >= 0 && runsHere) return filesOf(args.slice(inner));
    if (!runsHere && program !== 'kubectl') return given(['<']);
  }
  if (SHELLS.has(program) || INTERPRETERS.has(program)) {
    const options = own.slice(0, operands[0] ? own.indexOf(operands[0]) : undefined);
    const isInline = options.some(
      (word) => word === '-m' || (INTERPRETERS.get(program) ?? /^-[a-z]{0,4}c$/).test(word),
    );
    return isInline ? [] : operands.length > 0 ? operands.slice(0, 1) : given(['<']);
  }
  const plan =
    /^(?:terraform|tofu)$/.test(program) && operands[0] === 'apply'
      ? operands
          .slice(1)
          .filter((word) => !word.includes('='))
          .slice(-1)
      : [];
  const folder = given(['-chdir'])[0] ?? '';
  const isLog = program !== 'helm' && operands[0] === 'logs';
  return [
    ...(name.includes('/') && !/^\/(?:usr|bin|sbin|opt)\/|node_modules|venv/.test(name) ? [name] : []),
    ...[...plan, ...(isLog ? [] : given(APPLIED.get(program) ?? []))]
      .map((file) => from(folder, file.replace(/^file:\/\//, '')))
      .filter((file) => !file.includes('://')),
    ...operands.filter((word) => APPLIED_OPERANDS.get(program)?.test(word)),
  ];
}
