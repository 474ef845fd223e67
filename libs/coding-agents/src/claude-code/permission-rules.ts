// Claude Code's own permission rules, such as `Bash(npm test:*)` or `Read(./.env)`, and the settings that hold them.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { parse, ParseError } from 'jsonc-parser';

export interface OwnSettings {
  file: string;
  /** What a path with one leading slash starts from. */
  base: string;
  permissions?: Partial<Record<'allow' | 'deny', unknown>>;
  hooks?: Record<string, { hooks?: { command?: string; async?: boolean }[] }[]>;
  /** It is there, but says nothing that we can read. */
  isUnreadable?: true;
}

export interface PermissionRule {
  text: string;
  tool: string;
  /** What is in its brackets, unless that is everything. */
  content?: string;
}

const MANAGED =
  process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

export const claudeFolder = () => resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));

/** Set-up accepts comments, but their parser is too slow to load for every call. */
function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const errors: ParseError[] = [];
    const { createRequire } = process.getBuiltinModule('node:module');
    const jsonc = createRequire(__filename)('jsonc-parser') as { parse: typeof parse };
    const value: unknown = jsonc.parse(text, errors, { allowTrailingComma: true });
    if (errors.length > 0) throw error;
    return value;
  }
}

function read(file: string, base: string): OwnSettings {
  try {
    const { permissions, hooks } = parsed(readFileSync(file, 'utf8').trim() || '{}') as OwnSettings;
    return { file, base, permissions, hooks };
  } catch (error) {
    return { file, base, ...((error as NodeJS.ErrnoException).code !== 'ENOENT' && { isUnreadable: true }) };
  }
}

export const userSettings = () => read(join(claudeFolder(), 'settings.json'), claudeFolder());
export const projectSettings = (root: string) =>
  ['settings.json', 'settings.local.json'].map((name) => read(join(root, '.claude', name), root));
export const settingsFor = (root: string): OwnSettings[] => [
  read(join(MANAGED, 'managed-settings.json'), root),
  userSettings(),
  ...projectSettings(root),
];

export function rulesIn({ permissions }: OwnSettings, list: 'allow' | 'deny'): PermissionRule[] {
  const texts = permissions?.[list];
  return (Array.isArray(texts) ? texts : []).flatMap((text: unknown) => {
    if (typeof text !== 'string') return [];
    const [, tool = text, content] = /^([^()]+)\((.*)\)$/s.exec(text) ?? [];
    return { text, tool, content: content && content !== '*' ? content : undefined };
  });
}

/** A command with any arguments after it, if that is what the pattern means. */
export const prefixIn = (pattern: string): string | undefined => /^([^*]+?)[: ]\*$/.exec(pattern)?.[1];

/** `mcp__SERVER`, `mcp__SERVER__*` or `mcp__SERVER__TOOL`. */
export function mcpIn(tool: string): { server: string; tool?: string } | undefined {
  const [, server, name] = /^mcp__([\w-]+?)(?:__(?:\*|([\w-]+)))?$/.exec(tool) ?? [];
  return server ? { server, tool: name } : undefined;
}

/** The pattern from the root of the file system. */
export function anchored(pattern: string, base: string, root: string): string {
  if (pattern.startsWith('//')) return pattern.slice(1);
  if (pattern.startsWith('~/')) return join(homedir(), pattern.slice(1));
  if (pattern.startsWith('/')) return join(base, pattern);
  return join(root, pattern.includes('/') ? '' : '**', pattern);
}
