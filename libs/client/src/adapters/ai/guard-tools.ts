import type { JSONValue, ModelMessage, ToolResultPart, ToolSet } from 'ai';
import { GateError } from '../../guard/gate-errors';
import type { Holdpoint } from '../../holdpoint';
import { noGate } from '../shared/answers';
import { GuardedCall, isStream } from '../shared/guarded-call';
import { type GuardToolOptions, keyOf, ownApproval } from '../shared/options';
import { Verdicts } from '../shared/verdicts';
import { partsOf } from './approvals';

type ModelOutput = ToolResultPart['output'];

/** What versions 6 and 7 have in common. */
interface Tool {
  execute?: (input: unknown, execution: Execution) => unknown;
  inputSchema?: unknown;
  needsApproval?: unknown;
  toModelOutput?: (result: { input: unknown; output: unknown }) => ModelOutput | PromiseLike<ModelOutput>;
}

interface Execution {
  toolCallId: string;
  messages?: ModelMessage[];
  abortSignal?: AbortSignal;
}

/**
 * The same tools, each behind a gate. A call that is not allowed ends as a tool error that holds a `GateError`.
 *
 * @example
 * await generateText({ model, prompt, tools: guardTools(holdpoint, { refund }, { task: 'ticket-311' }) });
 */
export function guardTools<Tools extends ToolSet>(
  holdpoint: Holdpoint,
  tools: Tools,
  options: GuardToolOptions,
): Tools {
  keyOf(options?.task);
  const entries = Object.entries(tools as Record<string, Tool>);
  return Object.fromEntries(
    entries.map(([name, tool]) => [name, guardTool(holdpoint, name, tool, options)]),
  ) as Tools;
}

function guardTool(holdpoint: Holdpoint, name: string, tool: Tool, options: GuardToolOptions): Tool {
  const { execute } = tool;
  if (!execute) {
    throw new TypeError(
      `The tool "${name}" has no \`execute\`, so it cannot be guarded. Pass it beside the guarded tools.`,
    );
  }
  if (options.park && tool.needsApproval) throw ownApproval(name);
  const callOf = (args: unknown, { toolCallId }: Execution) =>
    new GuardedCall(holdpoint, { name, args, callId: toolCallId }, options, tool.inputSchema);
  // By the call's input, which is the one object that `execute` and `toModelOutput` both get.
  const notes = new WeakMap<object, string>();

  async function run(input: unknown, execution: Execution): Promise<unknown> {
    if (options.park && wasParked(execution)) {
      // A history may come from a browser, which must not make up calls, even ones that policy would allow.
      const verdicts = new Verdicts(holdpoint, { signal: execution.abortSignal });
      if (!(await verdicts.find(options.task, execution.toolCallId))) throw noGate();
    }
    const ran = await callOf(input, execution).run(
      (approved) => execute?.call(tool, approved, execution),
      execution.abortSignal,
    );
    if (ran instanceof GateError) throw ran;
    if (ran.note) notes.set(Object(input) as object, ran.note);
    return ran.output;
  }

  // The SDK looks at what `execute` returns before it awaits it, so we must know beforehand whether it streams.
  const streams = Object.prototype.toString.call(execute) === '[object AsyncGeneratorFunction]';
  return {
    ...tool,
    execute: streams
      ? async function* (input, execution) {
          yield* (await run(input, execution)) as AsyncIterable<unknown>;
        }
      : async (input, execution) => lastOf(await run(input, execution)),
    async toModelOutput(result) {
      const output = tool.toModelOutput ? await tool.toModelOutput(result) : plainOutput(result.output);
      const note = notes.get(result.input as object);
      return note ? withNote(output, note) : output;
    },
    ...(options.park && {
      // It is asked again on resume, when version 6 takes "no" for a forged approval.
      needsApproval: async (input: unknown, execution: Execution) =>
        wasParked(execution) || (await callOf(input, execution).park()) !== null,
    }),
  };
}

const wasParked = ({ messages = [], toolCallId }: Execution) =>
  partsOf(messages).some((part) => part.type === 'tool-approval-request' && part.toolCallId === toolCallId);

async function lastOf(output: unknown): Promise<unknown> {
  if (!isStream(output)) return output;
  let last: unknown;
  for await (const item of output) last = item;
  return last;
}

/** What the SDK sends for a tool that has no `toModelOutput`. */
function plainOutput(output: unknown): ModelOutput {
  if (typeof output === 'string') return { type: 'text', value: output };
  return { type: 'json', value: JSON.parse(JSON.stringify(output) ?? 'null') as JSONValue };
}

function withNote(output: ModelOutput, note: string): ModelOutput {
  switch (output.type) {
    case 'text':
    case 'error-text':
      return { ...output, value: `${output.value}\n\n${note}` };
    case 'json':
    case 'error-json':
      return { ...output, value: { result: output.value, note } };
    case 'content':
      return { ...output, value: [...output.value, { type: 'text', text: note }] };
    default:
      return output;
  }
}
