import { type Gate, readJson, type Review } from '@holdpoint/contracts';
import { z } from 'zod';
import { type Completion, isAboutLength, type Model } from './models/model';
import { promptFor } from './prompt';

export type Judgement = Omit<Review, 'at'>;

const ModelReply = z.strictObject({
  verdict: z.enum(['approve', 'deny', 'escalate']),
  // Refused rather than cut, since half of a secret would get past masking.
  reason: z.string().trim().min(1).max(4000),
  marks: z.string().default(''),
});

const MALFORMED = "The model's answer was not in the form asked for.";
const MORE_CONTEXT = 'Give the model a greater context length';
const NOT_SHOWN_READ = `The model would approve, but did not show that it read the whole request. ${MORE_CONTEXT}: in Ollama, OLLAMA_CONTEXT_LENGTH.`;
const ENDINGS = {
  refused: 'The model refused to review this.',
  unfinished: "The model's answer was cut off.",
};
const REMEDIES: Record<number, string> = {
  400: ' Check that the model supports structured output.',
  401: ' Check HOLDPOINT_REVIEW_API_KEY.',
  403: ' Check HOLDPOINT_REVIEW_API_KEY.',
  404: ' Check HOLDPOINT_REVIEW_URL and HOLDPOINT_REVIEW_MODEL.',
};

/** Never rejects: whatever goes wrong is the verdict `none`. An abort's reason is given as the reason. */
export async function judge(model: Model, gate: Gate, signal: AbortSignal): Promise<Judgement> {
  const prompt = promptFor(gate);
  let completion: Completion;
  try {
    completion = await model.complete(prompt, signal);
  } catch (error) {
    const reason = signal.aborted ? String(signal.reason) : whyFailed(error);
    return { verdict: 'none', reason, model: model.name, usage: null };
  }

  const spent = { model: model.name, usage: completion.usage };
  if (completion.ending !== 'finished')
    return { verdict: 'none', reason: ENDINGS[completion.ending], ...spent };
  const answer = readReply(completion.text);
  if (!answer) return { verdict: 'none', reason: MALFORMED, ...spent };
  if (answer.verdict === 'approve' && !prompt.isWhole)
    return { verdict: 'escalate', reason: 'The request is too long for the model to see whole.', ...spent };
  if (answer.verdict === 'approve' && !prompt.marks.every((mark) => answer.marks.includes(mark)))
    return { verdict: 'escalate', reason: NOT_SHOWN_READ, ...spent };
  return { verdict: answer.verdict, reason: answer.reason, ...spent };
}

function readReply(text: string): z.infer<typeof ModelReply> | undefined {
  try {
    return ModelReply.safeParse(readJson(text)).data;
  } catch {
    return undefined;
  }
}

function whyFailed(error: unknown): string {
  const { status, cause } = error as { status?: unknown; cause?: unknown };
  if (status === 400 && isAboutLength(error))
    return `The model's server answered with HTTP 400: the request and its answer do not fit. ${MORE_CONTEXT}: in vLLM, --max-model-len.`;
  if (typeof status === 'number')
    return `The model's server answered with HTTP ${status}.${REMEDIES[status] ?? ''}`;
  return cause ? "The model's server could not be reached. Check HOLDPOINT_REVIEW_URL." : MALFORMED;
}
