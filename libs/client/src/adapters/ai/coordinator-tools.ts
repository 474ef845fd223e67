import type { ToolSet } from 'ai';
import { type CoordinatorToolOptions, coordinatorTools as plainTools } from '../../coordinator-tools';
import type { Holdpoint } from '../../holdpoint';

/**
 * `list_waiting_calls` and `decide_call`, with which a coordinator's model decides the work that it has delegated.
 *
 * @example
 * await generateText({ model, prompt, tools: coordinatorTools(holdpoint, { task: 'ticket-311' }) });
 */
export function coordinatorTools(holdpoint: Holdpoint, options: CoordinatorToolOptions): ToolSet {
  return Object.fromEntries(
    plainTools(holdpoint, options).map(({ name, description, parameters, execute }) => [
      name,
      { description, inputSchema: standardSchemaOf(parameters), execute },
    ]),
  );
}

/** It lets any input through, since the tool tells the model what is wrong with it. */
const standardSchemaOf = (schema: Record<string, unknown>) => ({
  '~standard': {
    version: 1 as const,
    vendor: 'holdpoint',
    validate: (value: unknown) => ({ value }),
    jsonSchema: { input: () => schema, output: () => schema },
  },
});
