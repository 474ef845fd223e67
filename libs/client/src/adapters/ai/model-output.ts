import type { JSONValue, ToolResultPart } from 'ai';

export type ModelOutput = ToolResultPart['output'];

/** What the SDK sends for a tool that has no `toModelOutput`. */
export function plainOutput(output: unknown): ModelOutput {
  if (typeof output === 'string') return { type: 'text', value: output };
  return { type: 'json', value: JSON.parse(JSON.stringify(output) ?? 'null') as JSONValue };
}

export function withNote(output: ModelOutput, note: string): ModelOutput {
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
