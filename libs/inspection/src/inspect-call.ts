import {
  type Ask,
  type AskOf,
  type Boundary,
  type Inspection,
  isJsonObject,
  LIMITS,
} from '@holdpoint/contracts';
import { membersOf } from '@holdpoint/contracts/json';
import { inspectAttachment } from './attachments';
import { withDeadline } from './budget';
import { noteTool, typedText } from './effects/tools';
import { literal, NOTHING, type Stream, textStream } from './shell/command';
import { inspectCommand } from './shell/inspect-command';
import { inspectScript } from './shell/inspect-script';
import { Walk } from './shell/walk';
import { inspectWindowsText } from './shell/windows';
import { REASONS } from './tables/reasons';
import { COMMAND_KEYS, FOLDER_KEYS, INERT_SHELL_KEYS, SHELL_TOOLS } from './tables/tools';
import { inspectToolArguments, stringsOf } from './tool-arguments';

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

  const walk = new Walk(folderOf(ask), ask.context ?? {}, { script: inspectScript, command: inspectCommand });
  try {
    const strings = stringsOf(ask.args);
    const length =
      strings.reduce((sum, [key, text]) => sum + key.length + text.length, 0) +
      (ask.attachments ?? []).reduce((sum, { content = '' }) => sum + content.length, 0);
    const inspect = () => {
      inspectToolArguments(ask, strings, walk);
      read(ask, isShell, walk);
    };
    if (length <= SMALL_CALL_LENGTH) inspect();
    else withDeadline(inspect);
  } catch {
    walk.findings.add(REASONS.tooBig, null);
  }
  if (walk.findings.all.some(({ family }) => family === 'uninspectable')) walk.effects.unknown();
  const project = projectOf(ask);
  return {
    readOnly: isShell && walk.onlyReads(),
    findings: walk.findings.all,
    boundaries: [...boundaries],
    shell: isShell ? { scope: walk.scope() } : null,
    effects: walk.effects.finish(),
    ...(project && { project }),
  };
}

function projectOf({ context = {} }: ToolAsk): string | undefined {
  const name = context['project'] ?? context['root'] ?? context['cwd'];
  return typeof name === 'string' && name.length <= LIMITS.pathLength ? name : undefined;
}

function folderOf({ args, context }: ToolAsk): string {
  return [context?.['cwd'], ...FOLDER_KEYS.map((key) => args[key])]
    .filter((folder) => typeof folder === 'string')
    .reduce((outer, inner) => (!outer || /^[/~]/.test(inner) ? inner : `${outer}/${inner}`), '');
}

function read(ask: ToolAsk, isShell: boolean, walk: Walk): void {
  const { effects } = walk;
  if (isShell) {
    const folders = FOLDER_KEYS.map((key) => ask.args[key]).filter((folder) => typeof folder === 'string');
    effects.within(folders.filter(Boolean).map(literal), () => readCommands(ask, true, walk));
  } else {
    // Whether and where such a tool runs its `command` is not known, so that is only searched for danger.
    if ([...COMMAND_KEYS, 'action'].some((key) => key in ask.args))
      effects.apart(() => readCommands(ask, false, walk));
    noteTool(ask, effects);
  }
  const typed = typedText(ask);
  if (typed) walk.begin(typed).suspect(typed, () => walk.script(typed, NOTHING));
  const { command } = ask.args;
  if (/powershell|pwsh|^cmd$/i.test(ask.name) && typeof command === 'string') {
    walk.actsUnseen('code');
    inspectWindowsText(command, command, walk.begin(command));
  }
  for (const attachment of ask.attachments ?? []) inspectAttachment(attachment, walk);
}

function readCommands({ args }: ToolAsk, isShell: boolean, walk: Walk): void {
  const commands = COMMAND_KEYS.map((key) => args[key]).filter((command) => command != null);
  const { keys, values } = membersOf(args);
  const hasUnknownArgument = keys.some((key, index) => values[index] !== null && !INERT_SHELL_KEYS.has(key));
  // Which of two commands runs, and what an argument such as `env` does to it, is the runner's secret.
  if (commands.length !== 1 || hasUnknownArgument) walk.actsUnseen();

  const stdin = args['stdin'] ?? args['input'];
  const input = typeof stdin === 'string' ? textStream(stdin) : NOTHING;
  const more = [args['args'], args['arguments'], args['argv']].find(Array.isArray) ?? [];
  for (const command of commands) {
    if (typeof command === 'string') walk.begin(command).script(command, input);
    if (Array.isArray(command) || more.length > 0) readList([command, more].flat(), walk, input);
    else if (typeof command !== 'string') walk.actsUnseen();
  }
  // OpenAI's local shell keeps its command one level down.
  const nested = isJsonObject(args['action'])
    ? (args['action']['command'] ?? args['action']['commands'])
    : undefined;
  if (typeof nested === 'string') walk.begin(nested).script(nested, NOTHING);
  if (Array.isArray(nested)) readList(nested, walk, NOTHING);
  if (!isShell) return;
  for (const text of [args['script'], args['code'], args['commands'], commands.length ? [] : stdin].flat()) {
    if (typeof text === 'string') walk.begin(text).script(text, NOTHING);
  }
}

function readList(items: unknown[], walk: Walk, input: Stream): void {
  const words = items.filter((item) => typeof item === 'string' || typeof item === 'number').map(String);
  if (words.length < items.length) walk.actsUnseen();
  const source = words.join(' ');
  walk.begin(source).run(words.map(literal), input, source);
  // Some runners join the list and hand it to a shell, or take each item as a line.
  if (/\s/.test(words[0] ?? '')) walk.script(words.join('\n'), input);
  else if (words.some((word) => /^(?:&&?|\|\|?|;|\d?>>?)$/.test(word)) && words[0] !== 'find') {
    walk.script(source, input);
  }
}
