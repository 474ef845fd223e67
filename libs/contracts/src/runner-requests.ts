// What a runner sends over NATS. Each is answered with the gate, or with a problem.
import { z } from 'zod';
import { Id, optional } from './fields';
import { ClaimRequest, GateRequest, NoteRequest, OutcomeRequest } from './requests';
import type { RunnerOperation } from './subjects';

const OF_GATE = { gateId: Id };

export const RUNNER_REQUESTS = {
  open: GateRequest,
  wait: z.strictObject({ ...OF_GATE, wait: optional(z.number().min(0)) }),
  claim: ClaimRequest.extend(OF_GATE),
  outcome: OutcomeRequest.extend(OF_GATE),
  withdrawal: NoteRequest.extend(OF_GATE),
} satisfies Record<RunnerOperation, z.ZodType>;

/** `open` takes this as well. */
export const WrappedGateRequest = z.looseObject({
  specversion: z.literal('1.0'),
  type: z.literal('holdpoint.gate.requested.v1'),
  data: GateRequest,
});
