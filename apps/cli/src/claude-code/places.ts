import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** Under `.holdpoint`, so that inspection holds any call of the agent's that reaches for it. */
export const ownFolder = (): string => join(homedir(), '.holdpoint', 'claude-code');
export const credentialsFileOf = (agent: string): string => join(ownFolder(), `${agent}.json`);

export const claudeFolder = (): string =>
  resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));

/** A project gets the local file, which is not committed: the hook's command names paths of this machine. */
export const settingsFileOf = (scope: 'user' | 'project'): string =>
  scope === 'user' ? join(claudeFolder(), 'settings.json') : resolve('.claude', 'settings.local.json');
