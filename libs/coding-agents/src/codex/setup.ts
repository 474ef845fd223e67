import { existsSync, realpathSync } from 'node:fs';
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
  const all = hooks.filter(
    ({ sourcePath }) => existsSync(sourcePath) && realpathSync(sourcePath) === realpathSync(file),
  );
  return {
    hooks: all.filter(({ command }) => isOurCommand(NAME, command)),
    theirs: all.filter(({ command }) => !isOurCommand(NAME, command)),
    warnings: warnings.filter((text) => text.includes(file)),
  };
}

function stateOf({ trustStatus, currentHash, enabled }: ListedHook): object | null {
  const trust = trustStatus === 'trusted' ? { trusted_hash: currentHash } : null;
  return enabled ? trust : { ...trust, enabled };
}

/** Codex keeps a hook's trust under its place in the file. One that moves up as ours go would be skipped, unsaid. */
async function whileRemoving(file: string, change: () => boolean): Promise<boolean> {
  // Codex itself may be gone.
  const before = await listed(file).catch(() => undefined);
  const changed = change();
  if (before && changed) await moveStates(file, before).catch(() => undefined);
  return changed;
}

async function moveStates(file: string, before: Awaited<ReturnType<typeof listed>>): Promise<void> {
  const after = before.theirs.length > 0 ? (await listed(file)).theirs : [];
  const moved = before.theirs.flatMap((old, index) => {
    const hook = after[index];
    return hook?.currentHash === old.currentHash && hook.key !== old.key ? { old, hook } : [];
  });
  const left = [...before.hooks, ...moved.map(({ old }) => old)];
  await saveStates(
    new Map([
      ...left.map(({ key }) => [key, null] as const),
      ...moved.map(({ old, hook }) => [hook.key, stateOf(old)] as const),
    ]),
  );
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
    await saveStates(new Map(waiting.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }])));
  },
  whileRemoving,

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
