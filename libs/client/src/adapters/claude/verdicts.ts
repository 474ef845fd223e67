// What Claude is told once a gate has settled.
import type { Decision, Gate } from '@holdpoint/contracts';
import { type GateError, RejectedError, TaskStoppedError } from '../../guard/gate-errors';
import { approvalNotes } from '../../guard/notes';
import { answered, type Asking } from './asks';
import { deny, type HookOutput, type ToolUse } from './protocol';

const PLAN_MODES = {
  accept_edits: 'The plan is approved, and so are the file edits that it needs.',
  ask_edits: 'The plan is approved, but not yet its file edits: each is ruled on as you make it.',
};

export const paragraphs = (texts: (string | false | null | undefined)[]): string =>
  texts.filter(Boolean).join('\n\n');

export function approval(use: ToolUse, asking: Asking, gate: Gate, messages: string[]): HookOutput {
  const decision = gate.decision!;
  const { by, mode } = decision;
  const context = paragraphs([
    mode && PLAN_MODES[mode],
    ...approvalNotes(gate).map((each) => `Note from ${each.by.name}, through Holdpoint: ${each.note}`),
    ...messages,
  ]);
  // `allow` silences Claude Code's own prompt. A standing rule must not do that to plan mode or to the sandbox.
  const isRestrained = use.permission_mode === 'plan' || asking.args.dangerouslyDisableSandbox === true;
  const allows = by.type === 'person' || !isRestrained;
  return {
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: allows ? 'allow' : undefined,
      permissionDecisionReason: allows ? `Approved in Holdpoint by ${by.name}.` : undefined,
      updatedInput: inputFor(use, asking, decision),
      additionalContext: context || undefined,
    },
  };
}

/** Without `updatedInput`, Claude Code would still put these two to its own user. */
function inputFor({ tool_name }: ToolUse, { ask, args }: Asking, decision: Decision) {
  if (ask.kind === 'question') return answered(args, ask.questions, decision);
  return tool_name === 'ExitPlanMode' ? args : undefined;
}

export function refusal(error: GateError, messages: string[]): HookOutput {
  const output = deny(paragraphs([reasonOf(error), ...messages]));
  if (!(error instanceof TaskStoppedError)) return output;
  const stopped = `${error.stoppedBy ?? 'A person'} stopped this task in Holdpoint. Send a new prompt to go on.`;
  return { ...output, continue: false, stopReason: paragraphs([stopped, error.note]) };
}

const REJECTIONS: Partial<Record<Gate['kind'], string>> = {
  plan: 'did not approve the plan. Keep planning.',
  question: 'declined to answer.',
};

function reasonOf(error: GateError): string {
  const words = error instanceof RejectedError && REJECTIONS[error.gate.kind];
  if (!words) return error.message;
  return `${error.gate?.decision?.by.name} ${words}${error.note ? ` Note: ${error.note}` : ''}`;
}
