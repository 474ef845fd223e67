// A tool call as a request to Holdpoint, by a table of the agent's built-in tools.
import { resolve } from 'node:path';
import type { Boundary } from '@holdpoint/contracts';
import type { JsonObject } from '@holdpoint/contracts/json';
import type { ToolCall } from './protocol';
import { intentIn } from './words';

export interface BuiltInTools {
  boundaries: ReadonlyMap<string, Boundary>;
  /** The argument with which its shell tool runs in another folder. */
  folderKey?: string;
}

interface Use {
  name: string;
  server?: string;
  args: JsonObject;
  cwd: string;
}

export function toolAsking(
  { name, server, args, cwd }: Use,
  { boundaries, folderKey }: BuiltInTools,
): Pick<ToolCall, 'ask' | 'cwd' | 'intent' | 'boundaries'> {
  const boundary = server ? undefined : boundaries.get(name);
  const folder = boundary === 'command' && folderKey && args[folderKey];
  if (folder && typeof folder === 'string') {
    // The script that is shown and bound must be the one in the folder where the command runs.
    cwd = resolve(cwd, folder);
    args = { ...args, [folderKey]: cwd };
  }
  return {
    ask: { kind: 'tool', name, server, args },
    cwd,
    intent: boundary === 'command' ? intentIn(args) : undefined,
    boundaries: boundary && [boundary],
  };
}

/**
 * Parts a name that joins a server's and a tool's with a character that either may hold too.
 * The longest of the known servers that fits wins.
 */
export function partedName(whole: string, separator: string, servers: string[]) {
  const [server] = servers
    .map((each) => each.replace(/[^\w-]/g, separator))
    .filter((each) => whole.startsWith(each + separator))
    .sort((a, b) => b.length - a.length);
  return server ? { server, name: whole.slice(server.length + separator.length) } : undefined;
}
