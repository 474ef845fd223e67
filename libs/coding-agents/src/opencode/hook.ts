import { EventFields, isOneOf } from '../hook/event-fields';
import type { HookProtocol, ToolCall } from '../hook/protocol';
import { type BuiltInTools, partedName, toolAsking } from '../hook/tool-asks';
import type { PluginAnswer } from './events';

const TOOLS: BuiltInTools = {
  folderKey: 'workdir',
  boundaries: new Map([
    ['bash', 'command'],
    ['webfetch', 'network'],
    ['websearch', 'network'],
    ['skill', 'skill'],
    ['task', 'delegation'],
  ]),
};

function callOf(event: EventFields): ToolCall {
  const [tool, cwd] = [event.text('tool'), event.text('directory')];
  const servers = [event.all.servers].flat().filter((each) => typeof each === 'string');
  const names = partedName(tool, '_', servers) ?? { name: tool };
  return {
    type: 'call',
    sessionId: event.text('sessionId'),
    callId: event.text('callId'),
    root: cwd,
    dialog: { key: event.text('callId'), canOpen: false },
    ...toolAsking({ ...names, args: event.object('args'), cwd }, TOOLS),
  };
}

const verdicts = {
  allow: (): PluginAnswer => ({ decision: 'allow' }),
  deny: (text: string): PluginAnswer => ({ decision: 'deny', text }),
  stop: (text: string, notice: string): PluginAnswer => ({ decision: 'stop', text, notice }),
};

export const protocol: HookProtocol<PluginAnswer> = {
  defaultTitle: 'opencode',
  tellsAfterCall: true,
  silence: () => ({}),

  read(input) {
    const event = new EventFields(input);
    const sessionId = event.text('sessionId');
    switch (event.text('event')) {
      case 'call':
        return callOf(event);
      case 'dialog':
        return { type: 'dialog', sessionId, call: callOf(event), isShown: true };
      case 'answer': {
        const verdict = event.all.isYes === true ? 'approve' : 'reject';
        return { type: 'answer', sessionId, callId: event.text('callId'), verdict };
      }
      case 'result': {
        const [callId, error] = [event.text('callId'), event.optional('error')];
        return { type: 'result', sessionId, callId, hasFailed: !!error, error };
      }
      case 'prompt':
        return { type: 'prompt', sessionId, text: event.text('text') };
      case 'end':
        return { type: 'end', sessionId };
      default:
        return null;
    }
  },

  mayBeCall: (input) => !isOneOf(input, 'event', ['dialog', 'answer', 'result', 'prompt', 'end']),

  ...verdicts,
  tell: (_event, text) => ({ text }),
  warn: (notice) => ({ notice }),
  dialog: { ...verdicts, open: (_call, reason) => verdicts.deny(reason) },
};
