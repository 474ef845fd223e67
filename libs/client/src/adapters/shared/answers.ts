import type { Gate } from '@holdpoint/contracts';
import { ApiError, HoldpointError } from '../../errors';
import type { GateApi } from '../../gate-api';
import { RejectedError } from '../../guard/gate-errors';
import type { ResumeOptions } from './options';
import { Verdicts } from './verdicts';

/** A call that a framework has paused on. */
export interface Approval {
  callId: string;
  /** The tool's, where the history has it. */
  name: string | undefined;
  /** What the framework has been told so far. It may be a browser's word. */
  approved: boolean | undefined;
}

export type ApprovalResponse = { approved: true } | { approved: false; reason: string };

/**
 * Answers for the approvals that have none, or null while a gate is pending. Only a rejection becomes the
 * framework's "no". Every other ending goes on to the tool, which claims or says why it cannot, so that an
 * expiry is never recorded as somebody's refusal. So does a counter-offer, which the tool takes or passes on.
 */
export async function answersFor<A extends Approval>(
  api: GateApi,
  approvals: A[],
  options: ResumeOptions,
): Promise<Map<A, ApprovalResponse> | null> {
  const verdicts = new Verdicts(api, options);
  const answers = new Map<A, ApprovalResponse>();
  let isReady = true;
  for (const approval of approvals) {
    const found = await verdicts.find(options.task, approval.callId);
    // A model may repeat a call id. A "yes" for another tool's gate would run one that claims nothing.
    if (!found || !isFor(found, approval)) {
      if (approval.approved === undefined) throw noGate();
    } else if (approval.approved === false) {
      // An application may decline its own agent's call, and the card should not outlive it.
      await withdraw(api, found.id, options.signal);
    } else {
      const gate = found.status === 'pending' ? await verdicts.settled(found.id) : found;
      if (!gate) isReady = false;
      // A "yes" that is already there allows nothing. It stays, so that a browser's copy agrees with ours.
      else if (approval.approved === undefined) {
        const reason = gate.status === 'rejected' && !gate.offer && new RejectedError(gate).message;
        answers.set(approval, reason ? { approved: false, reason } : { approved: true });
      }
    }
  }
  return isReady ? answers : null;
}

/** As OpenAI Agents respells a tool's name. */
const respelt = (name: string) => name.replace(/[^a-zA-Z0-9]/g, '_');

const isFor = ({ ask }: Gate, { name }: Approval) =>
  name === undefined || (ask.kind === 'tool' && respelt(ask.name) === respelt(name));

async function withdraw(api: GateApi, gateId: string, signal: AbortSignal | undefined): Promise<void> {
  try {
    await api.withdrawGate(gateId, { note: 'Declined in the application.' }, { signal });
  } catch (error) {
    if (!(error instanceof ApiError && error.code === 'already_settled')) throw error;
  }
}

export const noGate = () =>
  new HoldpointError(
    'A paused call has no gate in this task, so it was not run. Use the `task` that it was parked with, and answer any approvals of your own before `resume`.',
  );
