// What a runner sends over NATS. Each is answered with the gate, or with a problem.
import { z } from 'zod';
import { Id, optional, RunnerKey } from './fields';
import { MessagesAfter } from './queries';
import { ClaimRequest, NoteRequest, OpenRequest, OutcomeRequest } from './requests';
import type { RunnerOperation } from './subjects';

const OF_GATE = { gateId: Id };
const MESSAGES = { messagesAfter: optional(MessagesAfter) };
const WAIT = { ...OF_GATE, ...MESSAGES, wait: optional(z.number().min(0)) };

export const RUNNER_REQUESTS = {
  open: OpenRequest.extend(MESSAGES),
  wait: z.strictObject(WAIT),
  claim: ClaimRequest.extend(WAIT),
  outcome: OutcomeRequest.extend({
    gateId: optional(Id),
    taskKey: optional(RunnerKey),
    callId: optional(RunnerKey),
    ...MESSAGES,
  }).refine(
    ({ gateId, taskKey, callId }) => (gateId ? !taskKey && !callId : taskKey && callId),
    'must have either gateId, or taskKey and callId',
  ),
  withdrawal: NoteRequest.extend(OF_GATE),
} satisfies Record<RunnerOperation, z.ZodType>;

/** `open` takes this as well. */
export const WrappedGateRequest = z.looseObject({
  specversion: z.literal('1.0'),
  type: z.literal('holdpoint.gate.requested.v1'),
  data: RUNNER_REQUESTS.open,
});
