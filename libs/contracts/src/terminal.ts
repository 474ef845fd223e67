// A coding agent's own terminal, whose dialog may be open beside a gate's cards.
import { z } from 'zod';
import { Actor, Note, optional, Time, Via } from './fields';
import { OutcomeRequest, Verdict } from './requests';

export const TerminalPolicy = z
  .strictObject({
    answers: optional(
      z.boolean().describe("A gate that the agent's owner may decide alone can be answered at the terminal"),
    ),
    cardAfterSeconds: optional(
      z.int().min(0).max(120).describe('How long the cards of such a gate wait. By default, not at all.'),
    ),
    keepChecks: optional(
      z.boolean().describe("What no person approved is left to the agent's own permission checks"),
    ),
  })
  .describe('For a coding agent. `{}` turns it off.');
export type TerminalPolicy = z.infer<typeof TerminalPolicy>;

export const TerminalTerms = z.object({
  mayAnswer: z.boolean().describe("The agent's own dialog may be open beside the cards"),
  keepChecks: z.boolean(),
  cardAt: Time.nullable().describe('Nobody is pinged before then'),
});
export type TerminalTerms = z.infer<typeof TerminalTerms>;

export const TerminalAnswerRequest = z.strictObject({
  verdict: Verdict,
  note: optional(Note.describe("What was answered, such as a question's options")),
  outcome: optional(OutcomeRequest.describe('Of a call that was allowed, once it has run')),
});
export type TerminalAnswerRequest = z.infer<typeof TerminalAnswerRequest>;

/** The runner's word, and no decision: nothing can be claimed or granted by it. */
export const TerminalAnswer = z.object({
  verdict: Verdict,
  note: z.string().nullable(),
  outcome: z.object({ result: OutcomeRequest.shape.result, summary: z.string().nullable() }).nullable(),
  by: Actor.describe('The agent whose runner says so'),
  via: Via,
  at: Time,
});
export type TerminalAnswer = z.infer<typeof TerminalAnswer>;
