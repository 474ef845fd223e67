import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { inOwnFile, verdictBy } from '../setup/hook-files';
import type { Installer } from '../setup/installer';
import { allowing } from '../setup/rules';
import type { PluginAnswer, PluginCall } from './events';

const PLUGIN = join('plugins', 'holdpoint.js');
const userFile = () => resolve(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode', PLUGIN);
const projectFile = () => resolve('.opencode', PLUGIN);

/** opencode goes on without a plugin that fails to load. So this one always loads, and denies if the rest does not. */
const textFor = (command: string) => `// Written by Holdpoint's set-up, which also takes it out again.
export const Holdpoint = async (host) => {
  try {
    const { pluginFor } = await import(${JSON.stringify(join(__dirname, 'plugin.js'))});
    return pluginFor(host, ${JSON.stringify(command)});
  } catch {
    return {
      'tool.execute.before': async () => {
        throw new Error('Holdpoint could not be loaded, so the call was not run. Tell the user to set it up again.');
      },
    };
  }
};
`;

export const installer: Installer = {
  ...inOwnFile('opencode', textFor),
  settingsFile: (scope) => (scope === 'user' ? userFile() : projectFile()),
  activeFiles: () => [projectFile(), userFile()],
  runsEqualHooksTwice: true,

  rules: () => [
    allowing(
      'question plan_enter plan_exit invalid list_mcp_resources list_mcp_resource_templates',
      'opencode keeps its own books, or asks at its terminal.',
    ),
    {
      when: `file.action == 'edit' && file.inWorkingFolder && size(file.paths) == 1 && file.paths[0].matches('/[.]opencode/plans/[^/]+[.]md$')`,
      ruling: 'allow',
      description: 'opencode drafts its plan.',
    },
  ],

  confirm() {
    if (/^(?:true|yes|on|1|y)$/i.test(process.env.OPENCODE_PURE ?? ''))
      throw new Error('OPENCODE_PURE is set, so opencode loads no plugin and nothing is gated. Unset it.');
    return 'The plugin is as it was written, and plugins are not switched off.';
  },

  // The plugin itself denies on anything but an allow.
  guarding: (command) => command,
  readingCall: ({ sessionId, cwd, file }): PluginCall => ({
    event: 'call',
    sessionId,
    callId: 'check',
    directory: cwd,
    tool: 'read',
    args: { filePath: file },
    servers: [],
  }),
  verdictIn: verdictBy<PluginAnswer>(
    ({ decision, text = 'It gave no decision.' }) => decision !== 'allow' && text,
  ),
};
