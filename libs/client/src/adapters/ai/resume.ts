import type { ModelMessage, UIMessage } from 'ai';
import type { Holdpoint } from '../../holdpoint';
import { answersFor } from '../shared/answers';
import type { ResumeOptions } from '../shared/options';
import { pausedModelMessages, pausedUiMessages } from './approvals';

/**
 * Answers a parked history's approval requests from Holdpoint's verdicts. It returns the messages to go on
 * with, or null while a gate is pending. A history that is not paused comes back as it is.
 */
export function resume(
  holdpoint: Holdpoint,
  messages: ModelMessage[],
  options: ResumeOptions,
): Promise<ModelMessage[] | null>;
export function resume<Message extends UIMessage>(
  holdpoint: Holdpoint,
  messages: Message[],
  options: ResumeOptions,
): Promise<Message[] | null>;
export async function resume(
  holdpoint: Holdpoint,
  messages: ModelMessage[] | UIMessage[],
  options: ResumeOptions,
): Promise<ModelMessage[] | UIMessage[] | null> {
  const last = messages.at(-1);
  const paused =
    last && 'parts' in last
      ? pausedUiMessages(messages as UIMessage[], last)
      : pausedModelMessages(messages as ModelMessage[]);
  const answers = await answersFor(holdpoint, paused.approvals, options);
  return answers && (answers.size > 0 ? paused.answered(answers) : messages);
}
