import { type Ask, type AskOf, type Boundary, type Inspection, isJsonObject } from '@holdpoint/contracts';
import { membersOf } from '../members';
import { withDeadline } from './budget';
import { literal, NOTHING, type Stream, textStream } from './shell/command';
import { Line } from './shell/line';
import { REASONS } from './tables/reasons';
import { COMMAND_KEYS, FOLDER_KEYS, INERT_SHELL_KEYS, SHELL_TOOLS } from './tables/tools';
import { inspectToolArguments, lengthOf } from './tool-arguments';

/** Up to this size the worst case is short, and the result never depends on a clock. */
const SMALL_CALL_LENGTH = 8192;

type ToolAsk = AskOf<'tool'>;

/** Classifies a raw call. It runs nothing, reads no file and never throws. */
export function inspectCall(ask: Ask, stated: Boundary[] | undefined): Inspection {
  const boundaries = new Set(stated);
  if (ask.kind !== 'tool') return { readOnly: false, findings: [], boundaries: [...boundaries], shell: null };

  const isShell = !ask.server && (SHELL_TOOLS.has(ask.name.toLowerCase()) || boundaries.has('command'));
  if (isShell) boundaries.add('command');
  if (ask.server) boundaries.add('mcp');

  const line = new Line(folderOf(ask));
  try {
    if (lengthOf(ask.args) <= SMALL_CALL_LENGTH) read(ask, isShell, line);
    else withDeadline(() => read(ask, isShell, line));
  } catch {
    line.findings.add(REASONS.tooBig, null);
  }
  return {
    readOnly: isShell && line.onlyReads(),
    findings: line.findings.all,
    boundaries: [...boundaries],
    shell: isShell ? { scope: line.scope() } : null,
  };
}

function folderOf({ args, context }: ToolAsk): string {
  return [context?.['cwd'], ...FOLDER_KEYS.map((key) => args[key])]
    .filter((folder) => typeof folder === 'string')
    .reduce((outer, inner) => (!outer || /^[/~]/.test(inner) ? inner : `${outer}/${inner}`), '');
}

function read(ask: ToolAsk, isShell: boolean, line: Line): void {
  const { args } = ask;
  inspectToolArguments(ask, line);

  const commands = COMMAND_KEYS.map((key) => args[key]).filter((command) => command != null);
  const { keys, values } = membersOf(args);
  const hasUnknownArgument = keys.some((key, index) => values[index] !== null && !INERT_SHELL_KEYS.has(key));
  // Which of two commands runs, and what an argument such as `env` does to it, is the runner's secret.
  if (commands.length !== 1 || hasUnknownArgument) line.actsUnseen();

  const stdin = args['stdin'] ?? args['input'];
  const input = typeof stdin === 'string' ? textStream(stdin) : NOTHING;
  const more = [args['args'], args['arguments'], args['argv']].find(Array.isArray) ?? [];
  for (const command of commands) {
    if (typeof command === 'string') line.begin(command).script(command, input);
    if (Array.isArray(command) || more.length > 0) readList([command, more].flat(), line, input);
    else if (typeof command !== 'string') line.actsUnseen();
  }
  // OpenAI's local shell keeps its command one level down.
  const nested = isJsonObject(args['action'])
    ? (args['action']['command'] ?? args['action']['commands'])
    : undefined;
  if (typeof nested === 'string') line.begin(nested).script(nested, NOTHING);
  if (Array.isArray(nested)) readList(nested, line, NOTHING);
  if (!isShell) return;
  for (const text of [args['script'], args['code'], args['commands'], commands.length ? [] : stdin].flat()) {
    if (typeof text === 'string') line.begin(text).script(text, NOTHING);
  }
}

function readList(items: unknown[], line: Line, input: Stream): void {
  const words = items.filter((item) => typeof item === 'string' || typeof item === 'number').map(String);
  if (words.length < items.length) line.actsUnseen();
  const source = words.join(' ');
  line.begin(source).run(words.map(literal), input, source);
  // Some runners join the list and hand it to a shell, or take each item as a line.
  if (/\s/.test(words[0] ?? '')) line.script(words.join('\n'), input);
  else if (words.some((word) => /^(?:&&?|\|\|?|;|\d?>>?)$/.test(word)) && words[0] !== 'find') {
    line.script(source, input);
  }
}
