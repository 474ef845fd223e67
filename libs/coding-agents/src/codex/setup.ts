import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { setupCommand } from '../hook/credentials';
import { guarding, HOOK_SECONDS, isOurCommand, OTHER_EVENT_SECONDS } from '../setup/hook-command';
import { amongSettings, verdictBy } from '../setup/hook-files';
import type { Installer } from '../setup/installer';
import { allowing } from '../setup/rules';
import { type ListedHook, listHooks, saveStates } from './app-server';
import { type CodexOutput, OTHER_EVENTS } from './hook';

const NAME = 'codex';
/** The most that Codex gives this event. */
const SESSION_END_SECONDS = 3;

const userFile = () => resolve(process.env.CODEX_HOME || join(homedir(), '.codex'), 'hooks.json');
const projectFile = () => resolve('.codex', 'hooks.json');

export function hooksFor(command: string): Record<string, { command: string }> {
  const other = { type: 'command', command, timeout: OTHER_EVENT_SECONDS };
  const waiting = { ...other, timeout: HOOK_SECONDS, statusMessage: 'Asking Holdpoint' };
  const particular = {
    PreToolUse: { ...waiting, command: guarding(command), onFailure: 'block' },
    // If this one fails, Codex asks at its terminal.
    PermissionRequest: waiting,
    SessionEnd: { ...other, timeout: SESSION_END_SECONDS },
  };
  return { ...Object.fromEntries(OTHER_EVENTS.map((event) => [event, other])), ...particular };
}

async function listed(file: string) {
  const { hooks, warnings } = await listHooks();
  const isOurs = ({ sourcePath, command }: ListedHook) =>
    isOurCommand(NAME, command) && realpathSync(sourcePath) === realpathSync(file);
  return { hooks: hooks.filter(isOurs), warnings: warnings.filter((text) => text.includes(file)) };
}

const runs = ({ enabled, trustStatus }: ListedHook) =>
  enabled && ['trusted', 'managed'].includes(trustStatus);

export const installer: Installer = {
  ...amongSettings(NAME, hooksFor),
  settingsFile: (scope) => (scope === 'user' ? userFile() : projectFile()),
  activeFiles: () => [...new Set([projectFile(), userFile()])],
  runsEqualHooksTwice: true,

  rules: () => [
    allowing(
      'request_user_input list_agent_models update_goal list_mcp_resources list_mcp_resource_templates',
      'Codex keeps its own books, or asks at its terminal.',
    ),
  ],

  /** Only the very commands that were just written. The user's other hooks stay as trusted as they were. */
  async enable(file, command) {
    const written = Object.values(hooksFor(command)).map((hook) => hook.command);
    const { hooks } = await listed(file);
    const waiting = hooks.filter((hook) => written.includes(hook.command!) && !runs(hook));
    await saveStates(waiting.map((hook) => [hook, { trusted_hash: hook.currentHash }]));
  },
  disable: async (file) => saveStates((await listed(file)).hooks.map((hook) => [hook, null])),

  async confirm(file, command) {
    const { hooks, warnings } = await listed(file);
    if (hooks.length < Object.keys(hooksFor(command)).length) {
      const causes =
        'Its settings may switch hooks off or allow only managed ones, or it does not trust this project.';
      throw new Error(`Codex does not load the hooks in ${file}. ${warnings.join(' ') || causes}`);
    }
    if (hooks.every(runs)) return 'Codex says that it has loaded the hooks, and trusts them.';
    throw new Error(
      `Codex skips the hooks, which are not trusted or are switched off. Run ${setupCommand(NAME)}.`,
    );
  },

  guarding,
  readingCall: ({ sessionId, cwd, file }) => ({
    hook_event_name: 'PreToolUse',
    session_id: sessionId,
    cwd,
    workspace_cwd: cwd,
    tool_name: 'view_image',
    tool_input: { path: file },
    tool_use_id: 'check',
  }),
  verdictIn: verdictBy<CodexOutput>(
    ({ hookSpecificOutput: output }) =>
      output?.permissionDecision === 'deny' && output.permissionDecisionReason,
  ),
};
