import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { guarding, HOOK_SECONDS, OTHER_EVENT_SECONDS } from '../setup/hook-command';
import { amongSettings, verdictBy } from '../setup/hook-files';
import type { Installer } from '../setup/installer';
import { allowing } from '../setup/rules';
import { readSettings } from '../setup/settings-file';
import { type GeminiOutput, OTHER_EVENTS } from './hook';

const NAME = 'gemini';
/** What its screens call the hook, and what `hooksConfig.disabled` would list. */
const HOOK_NAME = 'Holdpoint';
const SYSTEM_FOLDER =
  process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';

const userFile = () => resolve(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', 'settings.json');
const projectFile = () => resolve('.gemini', 'settings.json');
const systemFile = () => process.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM_FOLDER, 'settings.json');

/** Its time-outs are in milliseconds. */
export function hooksFor(command: string): Record<string, object> {
  const other = { type: 'command', name: HOOK_NAME, command, timeout: OTHER_EVENT_SECONDS * 1000 };
  return {
    BeforeTool: { ...other, command: guarding(command), timeout: HOOK_SECONDS * 1000 },
    ...Object.fromEntries(OTHER_EVENTS.map((event) => [event, other])),
  };
}

export const installer: Installer = {
  ...amongSettings(NAME, hooksFor),
  settingsFile: (scope) => (scope === 'user' ? userFile() : projectFile()),
  activeFiles: () => [...new Set([projectFile(), userFile()])],

  rules: () => [
    allowing(
      `update_topic get_internal_docs complete_task enter_plan_mode exit_plan_mode ask_user
      list_background_processes read_background_output list_mcp_resources tracker_create_task tracker_update_task
      tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize`,
      'Gemini CLI keeps its own books, or asks at its terminal.',
    ),
    {
      when: `server == '' && tool == 'invoke_agent' && args.agent_name in ["codebase_investigator", "generalist", "cli_help"]`,
      ruling: 'allow',
      description: "Each of a built-in subagent's own calls is ruled on.",
    },
  ],

  confirm() {
    const configs = [systemFile(), projectFile(), userFile()].map((file) => {
      const settings = readSettings(file, NAME);
      const setting = (name: string) => settings.setting('hooksConfig', name);
      return { file, enabled: setting('enabled'), disabled: [setting('disabled')].flat() };
    });
    // The first file that says anything wins, but the lists of all of them add up.
    const deciding = configs.find(({ enabled }) => enabled !== undefined);
    const off =
      deciding?.enabled === false ? deciding : configs.find(({ disabled }) => disabled.includes(HOOK_NAME));
    if (off)
      throw new Error(`"hooksConfig" in ${off.file} switches the hooks off, so nothing is gated. Remove it.`);
    return 'No settings file switches the hooks off.';
  },

  guarding,
  readingCall: ({ sessionId, cwd, file }) => ({
    hook_event_name: 'BeforeTool',
    session_id: sessionId,
    cwd,
    tool_name: 'read_file',
    tool_input: { file_path: file },
  }),
  verdictIn: verdictBy<GeminiOutput>(({ decision, reason }) => decision === 'deny' && reason),
};
