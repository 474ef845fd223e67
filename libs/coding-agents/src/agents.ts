import type { HookProtocol } from './hook/protocol';
import type { Installer } from './setup/installer';

/** An adapter's two halves are loaded on demand, so that a hook loads only its own protocol. */
export interface CodingAgent {
  /** In commands, in its folder under ~/.holdpoint, and as the agent that it asks as by default. */
  name: string;
  title: string;
  /** What `--project` writes to, for the help. */
  projectSettings: string;
  hook(): Promise<{ protocol: HookProtocol }>;
  setup(): Promise<{ installer: Installer }>;
}

/** To add one, give it a folder beside claude-code and an entry here. */
export const CODING_AGENTS: CodingAgent[] = [
  {
    name: 'claude-code',
    title: 'Claude Code',
    projectSettings: '.claude/settings.local.json',
    hook: () => import('./claude-code/hook'),
    setup: () => import('./claude-code/setup'),
  },
];
