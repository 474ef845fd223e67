// The command hook. Beyond what the Agent SDK's callbacks do, it heeds Claude Code's settings and its dialog.
import { writeJson } from '@holdpoint/contracts/json';
import type { HookProtocol } from '../hook/protocol';
import { isDenied } from './deny-rules';
import { dialog, dialogHooksIn, isAtTerminal, mayAsk } from './dialog';
import type { AboutTool, HookOutput } from './events';
import { settingsFor } from './permission-rules';
import { type Call, protocol as common } from './protocol';

/** A dialog's event has no call id. */
const keyOf = ({ agent_id, tool_name, tool_input }: AboutTool) =>
  writeJson([agent_id ?? '', tool_name, tool_input]);

function withSettings(call: Call): Call {
  const { use, args, cwd = process.cwd() } = call;
  const root = process.env.CLAUDE_PROJECT_DIR || cwd;
  const settings = settingsFor(root);
  const hooks = dialogHooksIn(settings);
  return {
    ...call,
    isRefused: isDenied(settings, { name: use.tool_name, args, cwd, root }),
    dialog: hooks.hasOurs ? { key: keyOf(use), canOpen: hooks.isAlone && mayAsk(use) } : undefined,
  };
}

export const protocol: HookProtocol<HookOutput, Call> = {
  ...common,
  dialog,

  read(raw) {
    const event = common.read(raw);
    if (event?.type === 'call') return withSettings(event);
    if (event?.type !== 'dialog') return event;
    const { use } = event.call;
    const call = { ...event.call, dialog: { key: keyOf(use), canOpen: false } };
    return { ...event, call, isShown: isAtTerminal(use) };
  },

  allow(call, decision, context, silences) {
    if (!call.dialog || decision.mode !== 'accept_edits')
      return common.allow(call, decision, context, silences);
    // Only an answer to the dialog can set the mode.
    return { hookSpecificOutput: { hookEventName: 'PreToolUse', additionalContext: context } };
  },
};
