import type { HookProtocol } from './hook/protocol';

export interface CodingAgent {
  /** In commands, in its folder under ~/.holdpoint, and as the agent that it asks as by default. */
  name: 'claude-code' | 'codex' | 'gemini' | 'opencode' | 'copilot';
  title: string;
  /** Its own command, by which `setup` finds it. */
  program: string;
  /** What makes it skip the hooks, and cannot be ruled out from here. */
  skipsHooks: string;
  /** What else set-up must tell its user. */
  remark?: string;
  /** What `--project` writes to, for the help. */
  projectSettings: string;
  /** On demand, so that a hook evaluates only its own protocol. */
  hook: () => Promise<{ protocol: HookProtocol }>;
}

export const skipNotice = ({ title, skipsHooks }: CodingAgent): string =>
  `${title} skips hooks ${skipsHooks}.`;

/** To add one, give it a folder beside claude-code, and an entry here and in setup/installers.ts. */
export const CODING_AGENTS: CodingAgent[] = [
  {
    name: 'claude-code',
    title: 'Claude Code',
    program: 'claude',
    skipsHooks: 'under --bare or --safe-mode, and in a project that sets "disableAllHooks"',
    projectSettings: '.claude/settings.local.json',
    hook: () => import('./claude-code/hook'),
  },
  {
    name: 'codex',
    title: 'Codex',
    program: 'codex',
    skipsHooks: 'that have changed since they were trusted, and under --disable hooks',
    remark: 'Codex now trusts these hooks. Its sandbox and its own approvals stay as they are.',
    projectSettings: '.codex/hooks.json',
    hook: () => import('./codex/hook'),
  },
  {
    name: 'gemini',
    title: 'Gemini CLI',
    program: 'gemini',
    skipsHooks: 'in a folder that is not trusted, and in a project that switches them off in "hooksConfig"',
    remark: 'Its own prompts stay, so it may ask again at its terminal.',
    projectSettings: '.gemini/settings.json',
    hook: () => import('./gemini/hook'),
  },
  {
    name: 'opencode',
    title: 'opencode',
    program: 'opencode',
    skipsHooks: 'under --pure, and if their plugin file is damaged',
    projectSettings: '.opencode/plugins/holdpoint.js',
    hook: () => import('./opencode/hook'),
  },
  {
    name: 'copilot',
    title: 'Copilot CLI',
    program: 'copilot',
    skipsHooks: 'in a project that sets "disableAllHooks"',
    remark: 'Its own prompts stay for the calls that no person approved.',
    projectSettings: '.github/hooks/holdpoint.json',
    hook: () => import('./copilot/hook'),
  },
];
