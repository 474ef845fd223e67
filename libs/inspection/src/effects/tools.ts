// What a call to a tool other than a shell does.
import { type AskOf, EDITING_TOOLS, isPlainPath, namedPaths, READING_TOOLS } from '@holdpoint/contracts';
import { literal } from '../shell/command';
import * as TOOLS from '../tables/effects/tools';
import { list } from '../text';
import type { Effects } from './effects';
import { HERE } from './files';
import { hostOf } from './hosts';

type ToolAsk = AskOf<'tool'>;

const MAX_PATHS = 250;

export const typedText = ({ name, args }: ToolAsk): string | undefined =>
  TOOLS.TYPING_TOOLS.has(name)
    ? TOOLS.TYPED_KEYS.map((key) => args[key] ?? '')
        .map(String)
        .join('')
    : undefined;

export function noteTool(ask: ToolAsk, effects: Effects): void {
  const { name, server, args } = ask;
  if (server === undefined && noteBuiltIn(ask, effects)) return;
  const takesCode = Object.keys(args).some((key) => TOOLS.PROGRAM_ARGUMENT.test(key) && args[key] !== null);
  if (takesCode || TOOLS.INTERPRETER_TOOL.test(name) || typedText(ask)) return effects.unknown('code');
  const grantable = TOOLS.UNGRANTED_TOOL.test(name) ? 'never' : 'project';
  // A server cannot pass for another by putting a slash in a name.
  const target = [server, name].flatMap((part) => part?.replaceAll('/', '%2F') ?? []).join('/');
  effects.add('run', { target, detail: 'tool', grantable });
}

function noteBuiltIn(ask: ToolAsk, effects: Effects): boolean {
  const { name, args } = ask;
  const typed = typedText(ask);
  // Nothing, or Ctrl-C, only waits for a program or ends it.
  if (TOOLS.BOOKKEEPING_TOOLS.has(name) || typed === '' || typed === '\u0003')
    effects.add('write', { place: 'agent' });
  else if (typed) effects.unknown('typed');
  else if (READING_TOOLS.has(name) || TOOLS.MORE_READING_TOOLS.has(name)) noteReading(ask, effects);
  else if (EDITING_TOOLS.has(name) || (TOOLS.MORE_EDITING_TOOLS.has(name) && 'file_text' in args))
    noteEditing(ask, effects);
  else if (TOOLS.SEARCHING_TOOLS.has(name)) effects.add('fetch', { target: 'a web search' });
  else if (TOOLS.FETCHING_TOOLS.has(name)) {
    const { url, prompt, method = 'GET', body, data, headers } = args;
    // Gemini CLI finds its addresses in the prompt.
    const urls =
      url === undefined && typeof prompt === 'string'
        ? list(prompt).filter((word) => word.includes('://'))
        : [];
    for (const address of urls.length > 0 ? urls : [url]) {
      const target = typeof address === 'string' && /^https?:\/\//i.test(address) && hostOf(literal(address));
      if (target) effects.add(method === 'GET' && !body && !data && !headers ? 'fetch' : 'send', { target });
      else effects.unknown();
    }
  } else return false;
  return true;
}

function noteReading({ name, args }: ToolAsk, effects: Effects): void {
  const { named, isComplete } = namedPaths(name, args);
  const folders = Object.entries(args).flatMap(([key, value]) =>
    /(?:cwd|dirs?|director(?:y|ies)|folders?|uri)$/i.test(key)
      ? [value].flat().filter((each) => typeof each === 'string')
      : [],
  );
  const patterns = [/glob/i.test(name) ? args['pattern'] : null, args['glob'], args['include']].flat();
  const paths = [...named, ...folders].filter(Boolean);
  if (
    paths.length > MAX_PATHS ||
    (!isComplete && folders.length === 0) ||
    paths.some((path) => /^[$%@\s]|^file:/.test(path))
  )
    return effects.unknown();
  for (const path of paths.length > 0 ? paths.map(literal) : [HERE]) effects.touch('read', path);
  for (const pattern of patterns) {
    if (typeof pattern === 'string' && /^[/~]|\.\.|[{,][/~]/.test(pattern))
      effects.within(paths.slice(0, 1).map(literal), () =>
        effects.touch('read', {
          ...literal(pattern),
          unseen: /[{,](?:[/~]|\.\.)/.test(pattern) ? 'data' : undefined,
        }),
      );
  }
}

function noteEditing({ name, args }: ToolAsk, effects: Effects): void {
  const { named, isComplete } = namedPaths(name, args);
  const isPlain = (path: string) =>
    isPlainPath(path.replace(/^[a-z]:[\\/].{0,4096}/i, (whole) => whole.slice(2).replaceAll('\\', '/')));
  if (!isComplete || named.length === 0 || named.length > MAX_PATHS || !named.every(isPlain))
    return effects.unknown('path');
  const patch =
    name === 'apply_patch'
      ? Object.values(args)
          .filter((value) => typeof value === 'string')
          .join('\n')
      : '';
  const deleted = new Set(
    [...patch.matchAll(/^[ \t]{0,40}\*\*\* Delete File:(.{1,4096})$/gm)].map(([, path = '']) => path.trim()),
  );
  const access = args['command'] === 'view' && name.startsWith('str_replace') ? 'read' : 'write';
  for (const path of named) {
    if (access === 'write' && effects.resolve(literal(path)).includes(effects.places.root))
      effects.unknown('path');
    effects.touch(deleted.has(path) ? 'delete' : access, literal(path));
  }
}
