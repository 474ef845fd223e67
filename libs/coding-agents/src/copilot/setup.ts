import { join, resolve } from 'node:path';
import { guarding, HOOK_SECONDS, OTHER_EVENT_SECONDS } from '../setup/hook-command';
import { inOwnFile, verdictBy } from '../setup/hook-files';
import type { Installer } from '../setup/installer';
import { allowing } from '../setup/rules';
import { readSettings } from '../setup/settings-file';
import { copilotFolder, type CopilotOutput, OTHER_EVENTS } from './hook';

const NAME = 'copilot';
const OFF_SWITCH = 'disableAllHooks';

const userFile = () => join(copilotFolder(), 'hooks', 'holdpoint.json');
const projectFile = () => resolve('.github', 'hooks', 'holdpoint.json');

function textFor(command: string): string {
  const running = (bash: string, timeoutSec: number) => [{ type: 'command', bash, timeoutSec }];
  const hooks = {
    preToolUse: running(guarding(command), HOOK_SECONDS),
    ...Object.fromEntries(OTHER_EVENTS.map((event) => [event, running(command, OTHER_EVENT_SECONDS)])),
  };
  return `${JSON.stringify({ version: 1, hooks }, null, 2)}\n`;
}

export const installer: Installer = {
  ...inOwnFile(NAME, textFor),
  settingsFile: (scope) => (scope === 'user' ? userFile() : projectFile()),
  activeFiles: () => [projectFile(), userFile()],
  runsEqualHooksTwice: true,

  rules: () => [
    allowing(
      'ask_user exit_plan_mode task_complete write_agent session_store_sql fetch_copilot_cli_documentation',
      'Copilot keeps its own books, or asks at its terminal.',
    ),
    {
      when: `server == '' && tool == 'sql' && !args.query.matches('(?i)attach|vacuum|load_extension')`,
      ruling: 'allow',
      description: "Copilot keeps its to-do list in its session's own database.",
    },
  ],

  confirm() {
    const files = [
      ...['.github/copilot', '.claude'].flatMap((folder) =>
        ['settings.local.json', 'settings.json'].map((name) => resolve(folder, name)),
      ),
      ...['settings.json', 'config.json'].map((name) => join(copilotFolder(), name)),
    ];
    const off = files.find((file) => readSettings(file, NAME).setting(OFF_SWITCH) === true);
    if (off) throw new Error(`${off} sets "${OFF_SWITCH}", so nothing is gated. Remove it.`);
    return 'No settings file switches the hooks off.';
  },

  guarding,
  readingCall: ({ sessionId, cwd, file }) => ({ sessionId, cwd, toolName: 'view', toolArgs: { path: file } }),
  verdictIn: verdictBy<CopilotOutput>(
    ({ permissionDecision, permissionDecisionReason }) =>
      permissionDecision === 'deny' && permissionDecisionReason,
  ),
};
