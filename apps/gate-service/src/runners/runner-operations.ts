import {
  type Gate,
  isJsonObject,
  type Json,
  LIMITS,
  ProblemError,
  RUNNER_OPERATIONS,
  RUNNER_REQUESTS,
  validate,
  WrappedGateRequest,
} from '@holdpoint/contracts';
import { Injectable } from '@nestjs/common';
import { Claims, Opener, Reports, type Wait } from '../asks';
import type { Caller } from '../callers';
import { GateQueries, RidingMessages } from '../gates';

type Sender = { caller: Caller } & Omit<Wait, 'seconds'>;

/** Takes the body of a runner's NATS request to the use case that HTTP has for it. */
@Injectable()
export class RunnerOperations {
  constructor(
    private readonly opener: Opener,
    private readonly claims: Claims,
    private readonly reports: Reports,
    private readonly queries: GateQueries,
    private readonly messages: RidingMessages,
  ) {}

  async perform(sender: Sender, operation: string, body: Json): Promise<{ gate: Gate; isNew?: boolean }> {
    const { caller } = sender;
    const answer = async (gate: Promise<Gate>, after?: string) => ({
      gate: await this.messages.on(gate, caller, after),
    });
    switch (operation) {
      case 'open': {
        const isWrapped = isJsonObject(body) && 'specversion' in body;
        const { messagesAfter, claimKey, ...request } = isWrapped
          ? validate(WrappedGateRequest, body).data
          : validate(RUNNER_REQUESTS.open, body);
        // A plain publish has no answer, and only an answer is leave to act.
        const opened = this.opener.open(caller, {
          ...request,
          claimKey: sender.hasLeft() ? undefined : claimKey,
        });
        const { gate } = await answer(
          opened.then(({ gate }) => gate),
          messagesAfter,
        );
        return { ...(await opened), gate };
      }
      case 'wait': {
        const { gateId, wait = LIMITS.waitSeconds, messagesAfter } = validate(RUNNER_REQUESTS.wait, body);
        const seen = await answer(
          this.queries.get(caller, gateId, Math.min(wait, LIMITS.waitSeconds)),
          messagesAfter,
        );
        await sender.ifStillAdmitted();
        return seen;
      }
      case 'claim': {
        const { gateId, wait, messagesAfter, ...request } = validate(RUNNER_REQUESTS.claim, body);
        const waiting = wait ? { ...sender, seconds: Math.min(wait, LIMITS.waitSeconds) } : undefined;
        return answer(this.claims.claim(caller, gateId, request, waiting), messagesAfter);
      }
      case 'outcome': {
        const { gateId, taskKey, callId, messagesAfter, ...outcome } = validate(
          RUNNER_REQUESTS.outcome,
          body,
        );
        const reported = gateId
          ? this.reports.reportOutcome(caller, gateId, outcome)
          : this.reports.reportCallOutcome(caller, { taskKey: taskKey!, callId: callId!, ...outcome });
        return answer(reported, messagesAfter);
      }
      case 'withdrawal': {
        const { gateId, ...request } = validate(RUNNER_REQUESTS.withdrawal, body);
        return answer(this.reports.withdraw(caller, gateId, request));
      }
      default:
        throw new ProblemError(
          'not_found',
          `The subject must end in one of: ${RUNNER_OPERATIONS.join(', ')}.`,
        );
    }
  }
}
