import { Readable } from 'node:stream';
import { Bus } from '@holdpoint/bus';
import { COMMANDS, ROUTES } from '@holdpoint/contracts';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { GateQueries } from '../gates';
import { type Answered, type Call, Input, Route } from '../http';
import { LogReader } from './log-reader';

const TEXT = 'text/plain; charset=utf-8';

/** Lines come from the log, which this service has. Whatever is signed or proved comes from audit-service. */
@Controller()
export class AuditController {
  constructor(
    private readonly bus: Bus,
    private readonly log: LogReader,
    private readonly gates: GateQueries,
  ) {}

  @Route('exportLog')
  async export(@Input() call: Call<'exportLog'>, @Res() reply: FastifyReply): Promise<void> {
    const pages = this.log.export(call.caller.workspace, call.query);
    // A failure now is still a problem document. A later one cuts the connection, which no client takes for the end.
    const first = await pages.next();
    async function* all() {
      if (!first.done) yield first.value;
      for await (const page of pages) yield await call.ifStillAdmitted(page);
    }
    void reply.type(ROUTES.exportLog.gives).send(Readable.from(all(), { objectMode: false }));
  }

  @Route('getCheckpoint')
  async checkpoint(@Input() { caller }: Call<'getCheckpoint'>, @Res() reply: FastifyReply): Promise<void> {
    const { checkpoint } = await this.bus.request(COMMANDS.readCheckpoint, { workspace: caller.workspace });
    void reply.type(TEXT).send(Buffer.from(checkpoint));
  }

  @Route('getVerifierKey')
  async key(@Input() { caller }: Call<'getVerifierKey'>, @Res() reply: FastifyReply): Promise<void> {
    const { key } = await this.bus.request(COMMANDS.readCheckpoint, { workspace: caller.workspace });
    void reply.type(TEXT).send(Buffer.from(`${key}\n`));
  }

  @Route('getAuditState')
  state(@Input() { caller }: Call<'getAuditState'>): Answered<'getAuditState'> {
    return this.bus.request(COMMANDS.readAuditState, { workspace: caller.workspace });
  }

  @Route('getInclusionProof')
  async inclusion(@Input() { caller, query }: Call<'getInclusionProof'>): Answered<'getInclusionProof'> {
    const { size, proofs } = await this.bus.request(COMMANDS.proveInclusion, {
      workspace: caller.workspace,
      positions: [query.position],
      size: query.size,
    });
    return { position: query.position, size, proof: proofs[0]! };
  }

  @Route('getConsistencyProof')
  consistency(@Input() { caller, query }: Call<'getConsistencyProof'>): Answered<'getConsistencyProof'> {
    return this.bus.request(COMMANDS.proveConsistency, { workspace: caller.workspace, ...query });
  }

  @Route('getReceipt')
  async receipt(@Input() { caller, params }: Call<'getReceipt'>): Answered<'getReceipt'> {
    await this.gates.visible(caller, params.id);
    const { workspace } = caller;
    const events = await this.log.eventsOf(workspace, params.id);
    const positions = events.map(({ position }) => position);
    const { checkpoint, proofs } = await this.bus.request(COMMANDS.proveInclusion, { workspace, positions });
    return {
      format: 'holdpoint.receipt.v1',
      checkpoint,
      events: events.map(({ body }, index) => ({ line: body, proof: proofs[index]! })),
    };
  }
}
