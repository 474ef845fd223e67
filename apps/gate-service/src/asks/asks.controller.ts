import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { RidingMessages } from '../gates';
import { type Answered, type Call, Input, Route } from '../http';
import { Claims, type Wait } from './claims';
import { Opener } from './opener';
import { Reports } from './reports';

@Controller()
export class AsksController {
  constructor(
    private readonly opener: Opener,
    private readonly claims: Claims,
    private readonly reports: Reports,
    private readonly messages: RidingMessages,
  ) {}

  @Route('openGate')
  open(
    @Input() { caller, query, body }: Call<'openGate'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Answered<'openGate'> {
    const opened = this.opener.open(caller, body).then(({ gate, isNew }) => {
      void reply.code(isNew ? 201 : 200).header('location', `/v1/gates/${gate.id}`);
      return gate;
    });
    return this.messages.on(opened, caller, query.messagesAfter);
  }

  @Route('claimGate')
  claim(@Input() call: Call<'claimGate'>): Answered<'claimGate'> {
    const { caller, params, query, body } = call;
    const claimed = this.claims.claim(caller, params.id, body, waitOf(call));
    return this.messages.on(claimed, caller, query.messagesAfter);
  }

  @Route('reportOutcome')
  reportOutcome(@Input() { caller, params, query, body }: Call<'reportOutcome'>): Answered<'reportOutcome'> {
    return this.messages.on(this.reports.reportOutcome(caller, params.id, body), caller, query.messagesAfter);
  }

  @Route('reportCallOutcome')
  reportCallOutcome(
    @Input() { caller, query, body }: Call<'reportCallOutcome'>,
  ): Answered<'reportCallOutcome'> {
    return this.messages.on(this.reports.reportCallOutcome(caller, body), caller, query.messagesAfter);
  }

  @Route('reportTerminalAnswer')
  reportTerminalAnswer(
    @Input() { caller, params, body }: Call<'reportTerminalAnswer'>,
  ): Answered<'reportTerminalAnswer'> {
    return this.reports.reportTerminalAnswer(caller, params.id, body);
  }

  @Route('withdrawGate')
  withdraw(@Input() { caller, params, body }: Call<'withdrawGate'>): Answered<'withdrawGate'> {
    return this.reports.withdraw(caller, params.id, body);
  }
}

function waitOf(call: Call<'claimGate'>): Wait | undefined {
  const seconds = call.query.wait;
  if (!seconds) return undefined;
  const { share, signal } = call;
  return {
    seconds,
    share,
    signal,
    ifStillAdmitted: () => call.ifStillAdmitted(null),
    hasLeft: () => signal.aborted,
  };
}
