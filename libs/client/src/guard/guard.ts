import type { Gate, LIMITS, OutcomeRequest } from '@holdpoint/contracts';
import type { GateApi } from '../gate-api';
import type { ActionAsk, AskInput } from '../inputs';
import { Attempt, CLEAN_UP_SECONDS } from './attempt';
import { offeredArgs } from './offers';
import type { AskOptions, GuardOptions } from './options';

const SUMMARY_LENGTH: (typeof LIMITS)['noteLength'] = 10_000;
const CUT_MARK = ' … (cut)';

/** What `guard` runs. It gets the copy of the ask that was approved, unmasked, and the claimed gate. */
export type Action<A, T> = (ask: A, gate: Gate) => T | PromiseLike<T>;

/** A claimed approval. Start the action at once, and tell it how that went. Neither method rejects. */
export interface Admission<A, T> {
  ask: A;
  gate: Gate;
  returned: (result: T) => Promise<void>;
  threw: (error: unknown) => Promise<void>;
}

export async function guard<A extends ActionAsk, T>(
  api: GateApi,
  ask: A,
  action: Action<A, T>,
  options: GuardOptions<T>,
): Promise<T> {
  if (!['tool', 'workflow'].includes(ask.kind)) {
    throw new TypeError('`guard` takes an ask of the kind "tool" or "workflow". Use `ask` for the others.');
  }
  if (typeof action !== 'function')
    throw new TypeError('`guard` takes the action to run as its second argument.');
  if (options.takeOffer && action.length === 0) {
    throw new TypeError(
      'With `takeOffer` the arguments may change, so the action must read them from its parameter: ({ args }) => …',
    );
  }

  return admit(api, ask, options, async (admission) => {
    let result: T;
    try {
      result = await action(admission.ask, admission.gate);
    } catch (error) {
      await admission.threw(error);
      throw error;
    }
    await admission.returned(result);
    return result;
  });
}

/** Asks, waits and claims, and leaves it to `start` to say when the action is over. */
export async function admit<A extends ActionAsk, T, R>(
  api: GateApi,
  ask: A,
  options: GuardOptions<T>,
  start: (admission: Admission<A, T>) => Promise<R>,
): Promise<R> {
  const { outcome, reportSeconds, onUnreported, takeOffer, ...asking } = options;
  const attempt = new Attempt(api, ask, { ...asking, claims: 'whenApproved' });
  const settle = async (): Promise<Gate> => {
    const gate = await attempt.settle();
    const args = await offeredArgs(attempt.request, gate, takeOffer);
    if (!args) return gate;
    attempt.revise(gate, args);
    return settle();
  };
  return admitSettled(attempt, settle(), options, start);
}

/** The rest of `admit`, for a runner that has done the waiting itself. */
export async function admitSettled<A extends ActionAsk, T, R>(
  attempt: Attempt,
  settled: Promise<Gate>,
  { outcome, reportSeconds = 30, onUnreported, signal }: GuardOptions<T>,
  start: (admission: Admission<A, T>) => Promise<R>,
): Promise<R> {
  let gate: Gate;
  try {
    gate = await attempt.claim(await settled);
    // Nothing is awaited between this check and the action.
    signal?.throwIfAborted();
  } catch (error) {
    await attempt.abandon(error);
    throw error;
  }

  // Never rejects: by now the action has run, and its result or error belongs to the caller.
  const finish = async (describe: () => OutcomeRequest) => {
    try {
      const { result, summary } = describe();
      const seconds = signal?.aborted ? Math.min(CLEAN_UP_SECONDS, reportSeconds) : reportSeconds;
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

  return start({
    ask: attempt.request.ask as A,
    gate,
    returned: (result) => finish(() => outcome?.(result) ?? { result: 'succeeded' }),
    threw: (error) => finish(() => ({ result: 'failed', summary: String(error) })),
  });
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
  const start = summary.slice(0, SUMMARY_LENGTH - CUT_MARK.length);
  const lastBreak = Math.max(start.lastIndexOf(' '), start.lastIndexOf('\n'));
  return start.slice(0, lastBreak > start.length - 1000 ? lastBreak : undefined) + CUT_MARK;
}
