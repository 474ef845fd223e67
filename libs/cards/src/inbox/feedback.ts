import { ApiError, UnreachableError } from '@holdpoint/client';
import { CommandError, textOf } from '@holdpoint/console';
import { type Gate, ProblemError } from '@holdpoint/contracts';
import type { Logger } from '@holdpoint/service';
import { endingLine } from '../card/standing';
import { brief } from '../card/text';
import { type Feedback, ChatFailure } from '../platform';

const FEEDBACK_UNITS = 200;

/** The text is not yet escaped or cut. */
export const done = (text: string): Feedback => ({ kind: 'done', text });
export const notice = (text: string): Feedback => ({ kind: 'notice', text });
export const refusal = (text: string): Feedback => ({ kind: 'refusal', text });
export const shortened = ({ kind, text }: Feedback): Feedback => ({
  kind,
  text: brief(text, FEEDBACK_UNITS),
});

export const tooLate = (gate: Gate): Feedback =>
  refusal(`This was already settled, so nothing changed. ${textOf(endingLine(gate))}`);

export function feedbackOn(error: unknown, logger: Logger): Feedback {
  if (error instanceof CommandError || error instanceof ChatFailure) return refusal(error.message);
  if (error instanceof ApiError || error instanceof ProblemError) {
    const { code, gate, detail } = error.problem;
    if (code === 'already_settled' && gate) return tooLate(gate);
    if (code === 'unauthenticated')
      return refusal(
        'This account is not linked to Holdpoint, so nothing changed. Run "holdpoint link" to link it. If you use company sign-in, sign in again first.',
      );
    if (code === 'not_found') return refusal('That does not exist, or you may not see it. Nothing changed.');
    if (code !== 'unavailable' && code !== 'internal') return refusal(detail);
  } else if (!(error instanceof UnreachableError))
    logger.error({ err: error }, 'Failed to act on a tap or a message');
  return refusal('Holdpoint did not answer, so this may not have counted. Try again in a moment.');
}
