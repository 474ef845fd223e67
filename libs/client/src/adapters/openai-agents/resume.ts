import type { RunContext, RunToolApprovalItem } from '@openai/agents';
import type { Holdpoint } from '../../holdpoint';
import { answersFor } from '../shared/answers';
import type { ResumeOptions } from '../shared/options';

/** The part of a `RunState` that is needed, whatever its context and agent. */
interface Interrupted {
  _context: Pick<RunContext, 'isToolApproved'>;
  getInterruptions(): RunToolApprovalItem[];
  approve(item: RunToolApprovalItem): void;
  reject(item: RunToolApprovalItem, options: { message: string }): void;
}

/**
 * Answers a parked state's interruptions from Holdpoint's verdicts. It returns that state, to be run again, or
 * null while a gate is pending, and then it has changed nothing.
 */
export async function resume<State extends Interrupted>(
  holdpoint: Holdpoint,
  state: State,
  options: ResumeOptions,
): Promise<State | null> {
  const calls = state.getInterruptions().flatMap((item) => {
    if (item.rawItem.type !== 'function_call') return [];
    const { name, callId, arguments: args } = item.rawItem;
    const approved = state._context.isToolApproved({ toolName: item.name ?? name, callId });
    return [{ item, callId, name, approved, isWellFormed: isJson(args) }];
  });
  const wellFormed = calls.filter((call) => call.isWellFormed);
  const answers = await answersFor(holdpoint, wellFormed, options);
  if (!answers) return null;

  for (const [{ item }, answer] of answers) {
    if (answer.approved) state.approve(item);
    else state.reject(item, { message: answer.reason });
  }
  // The SDK pauses on these without asking the tool, so they have no gate. They can only end in its parse error.
  for (const { item, isWellFormed, approved } of calls) {
    if (!isWellFormed && approved === undefined) state.approve(item);
  }
  return state;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
