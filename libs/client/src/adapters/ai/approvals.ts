// The SDK's approval parts, in its two kinds of message.
import type { DynamicToolUIPart, ModelMessage, ToolUIPart, UIMessage } from 'ai';
import type { ApprovalResponse, Approval } from '../shared/answers';

type Request = Approval & { id: string };

/** The approvals that a history is paused on, and how to add answers to it. */
interface Paused<Message> {
  approvals: Request[];
  answered(answers: Map<Request, ApprovalResponse>): Message[];
}

type Part = Exclude<ModelMessage['content'], string>[number];

export const partsOf = (messages: ModelMessage[]) =>
  messages.flatMap<Part>(({ content }) => (typeof content === 'string' ? [] : content));

export function pausedModelMessages(messages: ModelMessage[]): Paused<ModelMessage> {
  const lastTurn = messages.findLastIndex(({ role }) => role !== 'tool');
  const parts = partsOf(messages.slice(Math.max(0, lastTurn)));
  const responses = parts.filter((part) => part.type === 'tool-approval-response');
  const calls = parts.filter((part) => part.type === 'tool-call');
  const hasResult = (callId: string) =>
    parts.some(
      (part) =>
        part.type === 'tool-result' && part.toolCallId === callId && part.output.type !== 'execution-denied',
    );
  return {
    approvals: parts
      .filter((part) => part.type === 'tool-approval-request')
      .filter(({ toolCallId }) => !hasResult(toolCallId))
      .map(({ approvalId, toolCallId }) => ({
        id: approvalId,
        callId: toolCallId,
        name: calls.findLast((call) => call.toolCallId === toolCallId)?.toolName,
        approved: responses.find((response) => response.approvalId === approvalId)?.approved,
      })),
    answered(answers) {
      const added = [...answers].map(([{ id }, answer]) => ({
        type: 'tool-approval-response' as const,
        approvalId: id,
        ...answer,
      }));
      // The SDK reads responses from the last message alone.
      const last = messages.at(-1);
      return last?.role === 'tool'
        ? messages.with(-1, { ...last, content: [...last.content, ...added] })
        : [...messages, { role: 'tool', content: added }];
    },
  };
}

type PausedPart = Extract<
  ToolUIPart | DynamicToolUIPart,
  { state: 'approval-requested' | 'approval-responded' }
>;

const isPaused = (part: UIMessage['parts'][number]): part is PausedPart =>
  'state' in part && (part.state === 'approval-requested' || part.state === 'approval-responded');

export function pausedUiMessages(messages: UIMessage[], last: UIMessage): Paused<UIMessage> {
  return {
    approvals: last.parts.filter(isPaused).map((part) => ({
      id: part.approval.id,
      callId: part.toolCallId,
      name: part.type === 'dynamic-tool' ? part.toolName : part.type.slice('tool-'.length),
      approved: part.approval.approved,
    })),
    answered(answers) {
      const byId = new Map([...answers].map(([{ id }, answer]) => [id, answer]));
      const parts = last.parts.map((part) => {
        const answer = isPaused(part) && byId.get(part.approval.id);
        if (!answer) return part;
        return { ...part, state: 'approval-responded' as const, approval: { ...part.approval, ...answer } };
      });
      return messages.with(-1, { ...last, parts });
    },
  };
}
