import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { isJsonObject, type JsonObject, readJson, writeJson } from '@holdpoint/contracts/json';
import { EventFields } from '../hook/event-fields';
import { callPrefix, newCall } from '../hook/pairing';
import type { HookProtocol, ToolCall } from '../hook/protocol';
import { type BuiltInTools, partedName, toolAsking } from '../hook/tool-asks';
import { commandLinesAbove, deniesUrls, mayRefuse } from './deny-rules';

/** An input does not name its event. Each of these has a field that a call lacks. */
const TELLTALES = {
  postToolUse: 'toolResult',
  postToolUseFailure: 'error',
  userPromptSubmitted: 'prompt',
  agentStop: 'stopReason',
  sessionEnd: 'reason',
} as const;
type OtherEvent = keyof typeof TELLTALES;
export const OTHER_EVENTS = Object.keys(TELLTALES) as OtherEvent[];

/** A later version may give a call such a field too, so only a tool's result may name a tool. */
const eventOf = (input: unknown): OtherEvent | 'preToolUse' =>
  OTHER_EVENTS.find(
    (name) =>
      isJsonObject(input) && TELLTALES[name] in input && 'toolName' in input === name.startsWith('post'),
  ) ?? 'preToolUse';

export interface CopilotOutput {
  permissionDecision?: 'allow' | 'deny';
  permissionDecisionReason?: string;
  additionalContext?: string;
  decision?: 'block';
  reason?: string;
}

const TOOLS: BuiltInTools = {
  boundaries: new Map([
    ['bash', 'command'],
    ['web_fetch', 'network'],
    ['web_search', 'network'],
    ['skill', 'skill'],
    ['task', 'delegation'],
  ]),
};

export const copilotFolder = (): string => resolve(process.env.COPILOT_HOME || join(homedir(), '.copilot'));

function serversIn(file: string): string[] {
  try {
    return Object.keys((JSON.parse(readFileSync(file, 'utf8').trim()) as { mcpServers: object }).mcpServers);
  } catch {
    return [];
  }
}

/** An MCP tool is `SERVER-TOOL`, and no built-in tool has a hyphen. */
function namesOf(tool: string, cwd: string): { name: string; server?: string } {
  if (!tool.includes('-')) return { name: tool };
  const files = [join(copilotFolder(), 'mcp-config.json'), join(cwd, '.mcp.json')];
  const known = partedName(tool, '-', ['github-mcp-server', ...files.flatMap(serversIn)]);
  const at = tool.lastIndexOf('-');
  return known ?? { server: tool.slice(0, at), name: tool.slice(at + 1) };
}

/** A patch is a bare text, and some versions give any arguments as JSON in a text. */
function argsOf({ all: { toolArgs = {} } }: EventFields): JsonObject {
  const args = typeof toolArgs === 'string' && toolArgs.startsWith('{') ? readJson(toolArgs) : toolArgs;
  return isJsonObject(args) ? args : { input: args };
}

function errorIn(event: EventFields): string | undefined {
  const { toolName, toolResult } = event.all;
  const text = toolName === 'bash' && isJsonObject(toolResult) && toolResult.textResultForLlm;
  const status = typeof text === 'string' ? /exit code [1-9]\d*(?=>$)/.exec(text.slice(-40))?.[0] : undefined;
  return event.optional('error') ?? status;
}

function mayBeRefused({ ask }: ToolCall): boolean {
  const call = writeJson(ask);
  return (
    ['settings.json', 'config.json'].some((name) => deniesUrls(join(copilotFolder(), name))) ||
    commandLinesAbove().some((line) => mayRefuse(line, call))
  );
}

const deny = (reason: string): CopilotOutput => ({
  permissionDecision: 'deny',
  permissionDecisionReason: reason,
});

export const protocol: HookProtocol<CopilotOutput> = {
  defaultTitle: 'Copilot',
  silence: () => ({}),

  read(input) {
    const event = new EventFields(input);
    // A subagent has a session of its own, but a stop and a grant are for its parent's task.
    const parent = event.optional('parentAgentId');
    const sessionId = parent ?? event.text('sessionId');
    const prefix = () => callPrefix(event.text('toolName'), argsOf(event));
    switch (eventOf(input)) {
      case 'preToolUse': {
        const cwd = event.text('cwd');
        const asking = toolAsking(
          { ...namesOf(event.text('toolName'), cwd), args: argsOf(event), cwd },
          TOOLS,
        );
        // COPILOT_PROJECT_DIR is the top of the repository, which may be the whole home folder.
        return { type: 'call', sessionId, ...newCall(prefix()), root: cwd, ...asking };
      }
      case 'postToolUse':
      case 'postToolUseFailure': {
        const error = errorIn(event);
        return { type: 'result', sessionId, callId: prefix(), isPrefix: true, hasFailed: !!error, error };
      }
      case 'userPromptSubmitted':
        return parent
          ? null
          : { type: 'prompt', sessionId, text: event.text('prompt'), mayBeAutomatic: true };
      case 'agentStop':
        return parent ? null : { type: 'reply', sessionId };
      case 'sessionEnd':
        return parent ? null : { type: 'end', sessionId };
    }
  },

  mayBeCall: (input) => eventOf(input) === 'preToolUse',

  // An `allow` lifts even Copilot's own deny rules, so it takes a person's approval of this very call, and no such rule.
  allow: (call, { by }, context) => ({
    ...(by.type === 'person' &&
      !mayBeRefused(call) && {
        permissionDecision: 'allow',
        permissionDecisionReason: `Approved in Holdpoint by ${by.name}.`,
      }),
    additionalContext: context || undefined,
  }),
  deny,
  // No answer halts Copilot, so the model is told to stop, and each further call is denied.
  stop: deny,

  tell: (event, text) =>
    event.type === 'reply' ? { decision: 'block', reason: text } : { additionalContext: text },
  // It shows the user nothing of a hook's answer.
  warn: () => ({}),
};
