// What each real coding agent needs to run against the scripted model, and how its model calls its tools.
import { join } from 'node:path';
import { ROOT } from '@holdpoint/testing';

export const INSTALLED = join(ROOT, 'tools', 'agents', 'node_modules');
export const KEY = 'invented-key-00000000000000000000';

export interface Program {
  /** As in `holdpoint setup NAME`. */
  name: string;
  /** Its command, and that command's file among the installed packages. */
  bin: string;
  file: string;
  /** Its variables, and its files by their paths from the home folder. */
  offline(place: { modelUrl: string; home: string; project: string }): {
    env: Record<string, string>;
    files: Record<string, string | object>;
  };
  /** The arguments for one prompt, with no terminal. */
  headless(prompt: string): string[];
  /** The arguments that switch its own prompts off, so that only Holdpoint can stop a call. */
  unprompted: string[];
  /** Whether a hook can end its run. */
  halts: boolean;
  shell(command: string): { name: string; input: unknown };
  read(file: string): { name: string; input: unknown };
  create(file: string, text: string): { name: string; input: unknown };
}

export const claudeCode: Program = {
  name: 'claude-code',
  bin: 'claude',
  file: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  offline: ({ modelUrl, project }) => ({
    env: {
      ANTHROPIC_BASE_URL: modelUrl,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    },
    files: {
      '.claude.json': {
        hasCompletedOnboarding: true,
        projects: { [project]: { hasTrustDialogAccepted: true } },
        customApiKeyResponses: { approved: [KEY.slice(-20)] },
      },
    },
  }),
  headless: (prompt) => ['-p', prompt, '--permission-mode', 'default'],
  unprompted: ['--allowedTools', 'Bash'],
  halts: true,
  shell: (command) => ({ name: 'Bash', input: { command } }),
  read: (file_path) => ({ name: 'Read', input: { file_path } }),
  create: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
};

export const codex: Program = {
  name: 'codex',
  bin: 'codex',
  file: '@openai/codex/bin/codex.js',
  offline: ({ modelUrl }) => ({
    env: { SCRIPTED_KEY: KEY },
    files: {
      '.codex/config.toml': `model = "gpt-5.5"
model_provider = "scripted"

[model_providers.scripted]
name = "Scripted"
base_url = "${modelUrl}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

# Or its sandbox would make a /tmp/.git, and so a repository of every test's folder.
[sandbox_workspace_write]
exclude_slash_tmp = true
`,
    },
  }),
  headless: (prompt) => ['exec', '--skip-git-repo-check', prompt],
  unprompted: ['--sandbox', 'danger-full-access'],
  halts: false,
  shell: (cmd) => ({ name: 'exec_command', input: { cmd } }),
  read: (file) => codex.shell(`cat ${file}`),
  create: (file, text) => ({
    name: 'apply_patch',
    input: `*** Begin Patch\n*** Add File: ${file}\n+${text}\n*** End Patch`,
  }),
};

export const gemini: Program = {
  name: 'gemini',
  bin: 'gemini',
  file: '@google/gemini-cli/bundle/gemini.js',
  offline: ({ modelUrl }) => ({
    env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    files: { '.gemini/settings.json': { security: { auth: { selectedType: 'gemini-api-key' } } } },
  }),
  headless: (prompt) => ['-m', 'gemini-2.5-flash', '-p', prompt],
  unprompted: ['--approval-mode', 'yolo'],
  halts: true,
  shell: (command) => ({ name: 'run_shell_command', input: { command } }),
  read: (file_path) => ({ name: 'read_file', input: { file_path } }),
  create: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
};

export const opencode: Program = {
  name: 'opencode',
  bin: 'opencode',
  file: `opencode-linux-${process.arch}/bin/opencode`,
  offline: ({ modelUrl }) => ({
    env: {
      OPENCODE_DISABLE_MODELS_FETCH: 'true',
      OPENCODE_DISABLE_AUTOUPDATE: 'true',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: 'true',
      npm_config_offline: 'true',
    },
    files: {
      // It takes these for the package of plugins' types, which it would otherwise try to download.
      '.config/opencode/node_modules/.keep': '',
      '.config/opencode/package-lock.json': {
        packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } },
      },
      '.config/opencode/opencode.json': {
        model: 'scripted/model',
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${modelUrl}/v1`, apiKey: KEY },
            models: { model: {} },
          },
        },
      },
    },
  }),
  headless: (prompt) => ['run', prompt],
  unprompted: [],
  halts: true,
  shell: (command) => ({ name: 'bash', input: { command } }),
  read: (filePath) => ({ name: 'read', input: { filePath } }),
  create: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
};

export const copilot: Program = {
  name: 'copilot',
  bin: 'copilot',
  file: `@github/copilot-linux-${process.arch}/copilot`,
  offline: ({ modelUrl, project }) => ({
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_MODEL: 'scripted',
      // Where it unpacks itself, which takes long enough to do only once.
      XDG_CACHE_HOME: join(INSTALLED, '.cache'),
    },
    files: { '.copilot/config.json': { trustedFolders: [project] } },
  }),
  headless: (prompt) => ['-p', prompt],
  unprompted: ['--allow-all-tools'],
  halts: false,
  shell: (command) => ({ name: 'bash', input: { command, description: 'Runs it' } }),
  read: (path) => ({ name: 'view', input: { path } }),
  create: (path, file_text) => ({ name: 'create', input: { path, file_text } }),
};

export const PROGRAMS = [claudeCode, codex, gemini, opencode, copilot];
