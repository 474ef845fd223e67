// What a tool's arguments reach for besides a command: files, addresses, variables and database statements.
import { type AskOf, isJsonObject, type Json, type JsonObject } from '@holdpoint/contracts';
import { membersOf } from '@holdpoint/contracts/json';
import { dangerOfPath, holdsDataFolder, isDecisionAddress } from './paths';
import type { Walk } from './shell/walk';
import { dangersOfStatements } from './statements';
import { REASONS } from './tables/reasons';
import { DATABASE_WORDS, PATH_WORDS, READING_TOOL_WORDS, WRITING_TOOL_WORDS } from './tables/tools';
import { wordsOfName } from './text';

const PATCHED_FILE = /^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to):|\+\+\+) (.{1,4096})$/gm;
/** Among source code, that name is a folder of more code. */
const SOURCE_FOLDER = /(?:^|\/)(?:src|lib|pkg|internal)\/(?:\w{1,40}\/){0,4}credentials$/;

export type KeyedString = [key: string, text: string];

export function inspectToolArguments(
  { name, server, args }: AskOf<'tool'>,
  strings: KeyedString[],
  walk: Walk,
): void {
  const nameWords = wordsOfName(name);
  const named = (words: ReadonlySet<string>) => nameWords.some((word) => words.has(word));
  const writes = named(WRITING_TOOL_WORDS) ? args['command'] !== 'view' : !named(READING_TOOL_WORDS);
  const isDatabase =
    named(DATABASE_WORDS) || wordsOfName(server ?? '').some((word) => DATABASE_WORDS.has(word));

  const checkPath = (path: string) => {
    walk.budget.spend(1, path.length + walk.folder.length);
    if (nameWords.includes('grep') && SOURCE_FOLDER.test(path)) path = path.slice(0, -'credentials'.length);
    const danger = dangerOfPath(path, walk.folder, { reads: true, writes });
    if (danger) walk.findings.add(danger, path);
    else if (nameWords.includes('grep') && holdsDataFolder(path, walk.folder))
      walk.findings.add(REASONS.wideSearch, path);
  };

  for (const [key, text] of strings) {
    const words = wordsOfName(key);
    const last = words.at(-1) ?? '';
    if (key.startsWith('HOLDPOINT_')) walk.findings.add(REASONS.holdpointSettings, key);
    if (PATH_WORDS.has(last) && !words.includes('exclude') && !text.includes('\n')) checkPath(text);
    if (['url', 'uri', 'endpoint', 'path'].includes(last) && isDecisionAddress(text)) {
      walk.findings.add(REASONS.holdpointDecision, text);
    }
    if (nameWords.includes('patch') || last === 'patch') {
      for (const [, path = ''] of text.matchAll(PATCHED_FILE)) checkPath(path.trim());
    }
    if (last === 'sql' || (isDatabase && ['query', 'statement', 'statements'].includes(last))) {
      for (const danger of dangersOfStatements('sql', text)) walk.findings.add(danger, text);
    }
  }
  // A search with no path reads the working folder.
  if (nameWords.includes('grep') && args['path'] == null && walk.folder) checkPath(walk.folder);
}

/** Every string at any depth, with the nearest key. */
export function stringsOf(args: JsonObject): KeyedString[] {
  const strings: KeyedString[] = [];
  const pending: [string, Json[] | JsonObject][] = [['', args]];
  const visit = (key: string, value: Json) => {
    if (typeof value === 'string') strings.push([key, value]);
    else if (Array.isArray(value) || isJsonObject(value)) pending.push([key, value]);
  };
  for (const [key, value] of pending) {
    if (Array.isArray(value)) {
      for (const item of value) visit(key, item);
    } else {
      const { keys, values } = membersOf(value);
      keys.forEach((inner, index) => visit(inner, values[index] ?? null));
    }
  }
  return strings;
}
