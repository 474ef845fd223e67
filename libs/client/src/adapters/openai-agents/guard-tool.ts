import type {
  RunContext,
  ToolInputParameters,
  ToolOptions,
  ToolOutputSchema,
  UnknownContext,
} from '@openai/agents';
import { GateError } from '../../guard/gate-errors';
import type { Holdpoint } from '../../holdpoint';
import { GuardedCall } from '../shared/guarded-call';
import { type GuardToolOptions, keyOf, ownApproval, type TaskInput } from '../shared/options';

interface Definition<Context> {
  name?: string;
  parameters?: unknown;
  outputSchema?: unknown;
  needsApproval?: unknown;
  execute: (input: unknown, context: RunContext<Context>, details?: Details) => unknown;
}

interface Details {
  toolCall?: { callId: string };
  signal?: AbortSignal;
}

/**
 * Puts a tool's definition behind a gate. Hand the result to the SDK's `tool`: a tool that is already made
 * hides its parsed arguments, and one made by another copy of the SDK is parsed differently.
 *
 * @example
 * const refund = tool(guardTool(holdpoint, { name, description, parameters, execute }, { task: 'ticket-311' }));
 */
export function guardTool<
  Parameters extends ToolInputParameters = undefined,
  Context = UnknownContext,
  Output extends ToolOutputSchema | undefined = undefined,
>(
  holdpoint: Holdpoint,
  definition: ToolOptions<Parameters, Context, Output>,
  options: GuardToolOptions<TaskInput | ((context: RunContext<Context>) => TaskInput)>,
): ToolOptions<Parameters, Context, Output> {
  const { execute, outputSchema, needsApproval, ...named } = definition as Definition<Context>;
  if (typeof execute !== 'function') {
    throw new TypeError(
      '`guardTool` takes what `tool` takes, with its `execute`: tool(guardTool(holdpoint, {…}, options)).',
    );
  }
  const name = named.name || execute.name;
  if (options?.park && needsApproval) throw ownApproval(name);
  if (typeof options?.task !== 'function') keyOf(options?.task);

  function callOf(args: unknown, context: RunContext<Context>, callId: string | undefined) {
    if (!callId) throw new TypeError(`The tool "${name}" was called outside a run, with no call id.`);
    const task = typeof options.task === 'function' ? options.task(context) : options.task;
    // An output that must fit a schema has no room to tell the model that its call was changed.
    const perCall: typeof options.perCall = (call) => ({
      ...options.perCall?.(call),
      ...(outputSchema !== undefined && { takeOffer: false }),
    });
    return new GuardedCall(
      holdpoint,
      { name, args, callId },
      { ...options, task, perCall },
      named.parameters,
    );
  }

  const guarded: Definition<Context> = {
    name,
    async execute(input, context, details) {
      const call = callOf(input, context, details?.toolCall?.callId);
      const ran = await call.run((approved) => execute(approved, context, details), details?.signal);
      if (!(ran instanceof GateError))
        return ran.note && !outputSchema ? withNote(ran.output, ran.note) : ran.output;
      // Only the tool's `errorFunction` can fit a refusal to its schema.
      if (outputSchema) throw ran;
      // Not thrown, because the SDK would tell the model to try again.
      return ran.message;
    },
    ...(options.park && {
      needsApproval: async (context: RunContext<Context>, input: unknown, callId?: string) =>
        (await callOf(input, context, callId).park()) !== null,
    }),
  };
  return { ...definition, ...guarded } as typeof definition;
}

function withNote(output: unknown, note: string): unknown {
  if (typeof output === 'string') return `${output}\n\n${note}`;
  const parts: unknown[] = [output].flat();
  return parts.length > 0 && parts.every(isContent)
    ? [...parts, { type: 'text', text: note }]
    : { result: output, note };
}

const isContent = (part: unknown) =>
  typeof part === 'object' &&
  part !== null &&
  'type' in part &&
  ['text', 'image', 'file'].some((type) => type === part.type && type in part);
