import type { ToolMessage } from '@langchain/core/messages';
import type { StructuredToolInterface, ToolRunnableConfig } from '@langchain/core/tools';
import { GateError } from '../../guard/gate-errors';
import type { Holdpoint } from '../../holdpoint';
import { GuardedCall, type Ran } from '../shared/guarded-call';
import type { GuardToolOptions, TaskInput } from '../shared/options';
import { parkWithSiblings, type ToolConfig } from './interrupts';

type Options = Partial<GuardToolOptions<TaskInput | ((config: ToolRunnableConfig) => TaskInput)>>;

/** A `StructuredTool` from within: `call` parses the arguments, hands them to `_call` and words its result. */
interface Tool {
  name: string;
  schema?: unknown;
  responseFormat?: string;
  call(...args: unknown[]): Promise<unknown>;
  _call(args: unknown, runManager: unknown, config?: ToolConfig): unknown;
}

/**
 * Copies of the tools, each behind a gate. A call that is not allowed ends as a `ToolMessage` whose status is
 * `error`. The task's key defaults to the run's `thread_id`.
 *
 * @example
 * const agent = createAgent({ model, tools: guardTools(holdpoint, [refund]) });
 */
export function guardTools<const Tools extends readonly StructuredToolInterface[]>(
  holdpoint: Holdpoint,
  tools: Tools,
  options: Options = {},
): { -readonly [Index in keyof Tools]: Tools[Index] } {
  return tools.map((each) => {
    const tool = each as unknown as Tool;
    if (typeof tool._call !== 'function') {
      throw new TypeError(
        `The tool "${tool.name}" cannot be guarded. Make it with \`tool\`, or extend \`StructuredTool\`.`,
      );
    }
    return copyOf(tool, { call: (...args) => callGuarded(holdpoint, tool, options, args) });
  }) as unknown as Tools;
}

const copyOf = (tool: Tool, changes: Partial<Tool>) =>
  Object.assign(Object.create(Object.getPrototypeOf(tool) as object) as Tool, tool, changes);

async function callGuarded(holdpoint: Holdpoint, tool: Tool, options: Options, args: unknown[]) {
  let ran: Ran | GateError | undefined;
  const output = await copyOf(tool, {
    async _call(parsed, runManager, config = {}) {
      const callId = config.toolCall?.id;
      if (options.park && !callId) {
        throw new TypeError(
          `To park, the tool "${tool.name}" must be invoked with a tool call that has an id.`,
        );
      }
      const call = new GuardedCall(
        holdpoint,
        { name: tool.name, args: parsed, callId: callId || crypto.randomUUID() },
        { ...options, task: taskOf(options, config) },
        tool.schema,
      );
      if (options.park) await parkWithSiblings(holdpoint, call, config);
      ran = await call.run((approved) => tool._call(approved, runManager, config), config.signal);
      if (!(ran instanceof GateError)) return ran.output;
      // With no call id the caller is code, which would take the text for a result.
      if (!callId) throw ran;
      // Not thrown, because a tool node would tell the model to fix its mistakes.
      return tool.responseFormat === 'content_and_artifact' ? [ran.message, undefined] : ran.message;
    },
  }).call(...args);

  if (!isToolMessage(output)) return output;
  if (ran instanceof GateError) output.status = 'error';
  else if (ran?.note) {
    const { content } = output;
    output.content =
      typeof content === 'string'
        ? `${content}\n\n${ran.note}`
        : [...content, { type: 'text', text: ran.note }];
  }
  return output;
}

function taskOf({ task }: Options, config: ToolConfig): TaskInput {
  if (task !== undefined) return typeof task === 'function' ? task(config) : task;
  const thread: unknown = config.configurable?.thread_id;
  if (typeof thread === 'string' || typeof thread === 'number') return String(thread);
  throw new TypeError('Give the run a `thread_id`, or pass `task` to `guardTools`.');
}

const isToolMessage = (value: unknown): value is ToolMessage =>
  typeof value === 'object' && value !== null && 'tool_call_id' in value && 'lc_direct_tool_output' in value;
