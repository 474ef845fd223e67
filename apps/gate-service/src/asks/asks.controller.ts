import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { type Answered, type Call, Input, Route } from '../http';
import { Claims } from './claims';
import { Opener } from './opener';

@Controller()
export class AsksController {
  constructor(
    private readonly opener: Opener,
    private readonly claims: Claims,
  ) {}

  @Route('openGate')
  async open(
    @Input() { caller, body }: Call<'openGate'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Answered<'openGate'> {
    const { gate, isNew } = await this.opener.open(caller, body);
    void reply.code(isNew ? 201 : 200).header('location', `/v1/gates/${gate.id}`);
    return gate;
  }

  @Route('claimGate')
  claim(@Input() { caller, params, body }: Call<'claimGate'>): Answered<'claimGate'> {
    return this.claims.claim(caller, params.id, body);
  }

  @Route('reportOutcome')
  reportOutcome(@Input() { caller, params, body }: Call<'reportOutcome'>): Answered<'reportOutcome'> {
    return this.claims.reportOutcome(caller, params.id, body);
  }

  @Route('reportTerminalAnswer')
  reportTerminalAnswer(
    @Input() { caller, params, body }: Call<'reportTerminalAnswer'>,
  ): Answered<'reportTerminalAnswer'> {
    return this.claims.reportTerminalAnswer(caller, params.id, body);
  }

  @Route('withdrawGate')
  withdraw(@Input() { caller, params, body }: Call<'withdrawGate'>): Answered<'withdrawGate'> {
    return this.claims.withdraw(caller, params.id, body);
  }
}
