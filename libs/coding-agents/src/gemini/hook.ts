import { isJsonObject, type Json } from '@holdpoint/contracts/json';
import { EventFields, isOneOf } from '../hook/event-fields';
import { callPrefix, newCall } from '../hook/pairing';
import type { HookProtocol } from '../hook/protocol';
import { type BuiltInTools, toolAsking } from '../hook/tool-asks';

export const OTHER_EVENTS = ['AfterTool', 'BeforeAgent', 'AfterAgent', 'SessionEnd'];

export interface GeminiOutput {
  decision?: 'deny';
  reason?: string;
  continue?: false;
  stopReason?: string;
  systemMessage?: string;
  hookSpecificOutput?: { hookEventName: string; additionalContext: string };
}

const TOOLS: BuiltInTools = {
  folderKey: 'dir_path',
  boundaries: new Map([
    ['run_shell_command', 'command'],
    ['web_fetch', 'network'],
    ['google_web_search', 'network'],
    ['activate_skill', 'skill'],
    ['invoke_agent', 'delegation'],
  ]),
};

/** A background command that ends submits a prompt too, in these words. */
const NOT_TYPED = 'User steering update:';

function namesOf(event: EventFields): { name: string; server?: string } {
  if (event.all.mcp_context) {
    const mcp = new EventFields(event.all.mcp_context);
    return { server: mcp.text('server_name'), name: mcp.text('tool_name') };
  }
  const tool = event.text('tool_name');
  const [, server, name = tool] = /^mcp_(.+?)_(.+)$/s.exec(tool) ?? [];
  return { server, name };
}

/** A command that exits with an error is no `error` to Gemini CLI, which puts the status near the end of its text. */
function errorIn(tool: string, response: Json | undefined): string | undefined {
  if (!isJsonObject(response)) return undefined;
  const { error, llmContent } = response;
  if (isJsonObject(error)) return typeof error.message === 'string' ? error.message : 'The tool failed.';
  if (tool !== 'run_shell_command' || typeof llmContent !== 'string') return undefined;
  return /^Exit Code: [1-9]\d*$/m.exec(llmContent.slice(-200))?.[0];
}

const deny = (reason: string): GeminiOutput => ({ decision: 'deny', reason });

export const protocol: HookProtocol<GeminiOutput> = {
  defaultTitle: 'Gemini',
  tellsAfterCall: true,
  silence: () => ({}),

  read(input) {
    const event = new EventFields(input);
    const sessionId = event.text('session_id');
    const prefix = () => callPrefix(event.text('tool_name'), event.object('tool_input'));
    switch (event.text('hook_event_name')) {
      case 'BeforeTool': {
        const cwd = event.text('cwd');
        const asking = toolAsking({ ...namesOf(event), args: event.object('tool_input'), cwd }, TOOLS);
        return { type: 'call', sessionId, ...newCall(prefix()), root: cwd, ...asking };
      }
      case 'AfterTool': {
        const error = errorIn(event.text('tool_name'), event.all.tool_response);
        return { type: 'result', sessionId, callId: prefix(), isPrefix: true, hasFailed: !!error, error };
      }
      case 'BeforeAgent': {
        const text = event.text('prompt');
        return text.startsWith(NOT_TYPED) ? null : { type: 'prompt', sessionId, text };
      }
      case 'AfterAgent':
        return { type: 'reply', sessionId };
      case 'SessionEnd':
        return { type: 'end', sessionId };
      default:
        return null;
    }
  },

  mayBeCall: (input) => !isOneOf(input, 'hook_event_name', OTHER_EVENTS),

  // No answer of a hook's silences Gemini CLI's own dialog.
  allow: () => ({}),
  deny,
  stop: (reason, stopReason) => ({ ...deny(reason), continue: false, stopReason }),

  tell(event, additionalContext) {
    if (event.type === 'reply') return deny(additionalContext);
    const hookEventName = event.type === 'prompt' ? 'BeforeAgent' : 'AfterTool';
    return { hookSpecificOutput: { hookEventName, additionalContext } };
  },
  warn: (systemMessage) => ({ systemMessage }),
};
