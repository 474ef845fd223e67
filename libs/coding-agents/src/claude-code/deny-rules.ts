// Claude Code applies its deny rules only after the hook, by when someone would have been asked in vain.
// A rule that is missed here costs that ping and no more, so only the plain forms are read.
import { resolve } from 'node:path';
import type { JsonObject } from '@holdpoint/contracts/json';
import { anchored, mcpIn, type OwnSettings, prefixIn, rulesIn } from './permission-rules';

const FILE_RULES = new Map([
  ['Read', 'Read'],
  ['Edit', 'Edit'],
  ['Write', 'Edit'],
  ['NotebookEdit', 'Edit'],
]);
const MAX_PATH_LENGTH = 4096;

interface Use {
  name: string;
  args: JsonObject;
  cwd: string;
  root: string;
}

export function isDenied(settings: OwnSettings[], { name, args, cwd, root }: Use): boolean {
  const rules = settings.flatMap((each) => rulesIn(each, 'deny').map((rule) => ({ ...rule, ...each })));
  const { command, url } = args;
  const path = args.file_path ?? args.notebook_path;
  const hasExceptions = rules.some(({ content }) => content?.startsWith('!'));
  return rules.some(({ tool, content, base }) => {
    const mcp = mcpIn(tool);
    if (!content) return tool === name || (!!mcp && !mcp.tool && name.startsWith(`mcp__${mcp.server}__`));
    if (tool === FILE_RULES.get(name) && typeof path === 'string' && !hasExceptions)
      return matchesPath(anchored(content, base, root), resolve(cwd, path));
    if (tool !== name) return false;
    if (name === 'Bash' && typeof command === 'string')
      return partsOf(command).some((part) => matchesCommand(content, part));
    return name === 'WebFetch' && typeof url === 'string' && content === `domain:${hostOf(url)}`;
  });
}

const hostOf = (url: string) => (URL.canParse(url) ? new URL(url).hostname : undefined);

/** Past a quote or the like, a separator may be mere text. */
function partsOf(command: string): string[] {
  const plain = command.split(/['"`\\#(]|<</, 1)[0]!;
  const parts = plain.split(/&&|[;|\n]/);
  return [...parts.slice(0, -1), parts.at(-1)! + command.slice(plain.length)].map((part) => part.trim());
}

function matchesCommand(pattern: string, command: string): boolean {
  const prefix = prefixIn(pattern);
  if (prefix) return command === prefix || command.startsWith(`${prefix} `);
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined || pattern.endsWith(':*')) return command === pattern;
  let from = first.length;
  for (const piece of rest) {
    const at = command.indexOf(piece, from);
    if (at < 0) return false;
    from = at + piece.length;
  }
  return command.startsWith(first) && command.slice(from).endsWith(last);
}

/** As in a .gitignore, a folder's pattern covers what is in it. */
function matchesPath(pattern: string, path: string): boolean {
  if (/[[?\\]/.test(pattern) || path.length > MAX_PATH_LENGTH || pattern.split('*').length > 7) return false;
  const source = pattern
    .replace(/[.+^$(){}|\]]/g, '\\$&')
    .replace(/\/\*\*(?=\/)|\*+/g, (stars) => (stars.startsWith('/') ? '(?:/[^/]+)*' : '[^/]*'))
    .replace(/\/$/, '/[^/]+');
  return new RegExp(`^${source}(?:/|$)`).test(path);
}
