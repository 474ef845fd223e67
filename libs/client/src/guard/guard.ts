import type { Gate, LIMITS, OutcomeRequest } from '@holdpoint/contracts';
import type { GateApi } from '../gate-api';
import type { ActionAsk, AskInput } from '../inputs';
import { Attempt, CLEAN_UP_SECONDS } from './attempt';
import type { AskOptions, GuardOptions } from './options';

const SUMMARY_LENGTH: (typeof LIMITS)['noteLength'] = 10_000;
const CUT_MARK = ' … (cut)';

/** What `guard` runs. It gets the copy of the ask that was approved, unmasked, and the claimed gate. */
export type Action<A, T> = (ask: A, gate: Gate) => T | PromiseLike<T>;

export async function guard<A extends ActionAsk, T>(
  api: GateApi,
  ask: A,
  action: Action<A, T>,
  { outcome, reportSeconds = 30, onUnreported, ...options }: GuardOptions<T>,
): Promise<T> {
  if (!['tool', 'workflow'].includes(ask.kind)) {
    throw new TypeError('`guard` takes an ask of the kind "tool" or "workflow". Use `ask` for the others.');
  }
  if (typeof action !== 'function')
    throw new TypeError('`guard` takes the action to run as its second argument.');

  const attempt = new Attempt(api, ask, options);
  let gate: Gate;
  try {
    gate = await attempt.claim(await attempt.settle());
    // Nothing is awaited between this check and the action.
    options.signal?.throwIfAborted();
  } catch (error) {
    await attempt.abandon(error);
    throw error;
  }

  // Never rejects: by now the action has run, and its result or error belongs to the caller.
  const finish = async (describe: () => OutcomeRequest) => {
    try {
      const { result, summary } = describe();
      const seconds = options.signal?.aborted ? Math.min(CLEAN_UP_SECONDS, reportSeconds) : reportSeconds;
      await attempt.report(gate, { result, summary: summary && fitted(summary) }, seconds);
    } catch (error) {
      try {
        onUnreported?.(error, gate);
      } catch {
        // Nor may a callback take their place.
      }
    }
    await attempt.endOwnTask();
  };

  let result: T;
  try {
    result = await action(attempt.request.ask as A, gate);
  } catch (error) {
    await finish(() => ({ result: 'failed', summary: String(error) }));
    throw error;
  }
  await finish(() => outcome?.(result) ?? { result: 'succeeded' });
  return result;
}

export async function askAndWait(api: GateApi, ask: AskInput, options: AskOptions): Promise<Gate> {
  const attempt = new Attempt(api, ask, options);
  const gate = await attempt.settle().catch(async (error: unknown) => {
    await attempt.abandon(error);
    throw error;
  });
  // Ending the task would withdraw an approval that the caller is about to claim.
  if (!(gate.status === 'approved' && gate.claimable)) await attempt.endOwnTask();
  return gate;
}

/** Cuts between words, because the first half of a secret may no longer look like one to the server's masking. */
function fitted(summary: string): string {
  if (summary.length <= SUMMARY_LENGTH) return summary;
  const kept = summary.slice(0, SUMMARY_LENGTH - CUT_MARK.length);
  const lastBreak = Math.max(kept.lastIndexOf(' '), kept.lastIndexOf('\n'));
  return kept.slice(0, lastBreak > kept.length - 1000 ? lastBreak : undefined) + CUT_MARK;
}
