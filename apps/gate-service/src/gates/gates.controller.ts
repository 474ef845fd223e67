import { Controller, Inject, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { type Answered, type Call, Input, Route } from '../http/route';
import { SETTINGS, type Settings } from '../settings';
import { cardsStream, gateStream } from '../store/ids';
import { Store } from '../store/store';
import { timeline } from '../store/timeline';
import { GateCommands } from './gate-commands';
import { GateQueries } from './gate-queries';
import { erasedGates, findDecider } from './history';
import { Opener } from './opener';
import { readTrace } from './trace';

@Controller()
export class GatesController {
  constructor(
    private readonly opener: Opener,
    private readonly commands: GateCommands,
    private readonly queries: GateQueries,
    private readonly store: Store,
    @Inject(SETTINGS) private readonly settings: Settings,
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

  @Route('listGates')
  list(@Input() { caller, query }: Call<'listGates'>): Answered<'listGates'> {
    return this.queries.list(caller, query);
  }

  @Route('getGate')
  get(@Input() { caller, params, query, signal, ifStillAdmitted }: Call<'getGate'>): Answered<'getGate'> {
    return this.queries.get(caller, params.id, query.wait, signal).then(ifStillAdmitted);
  }

  @Route('listGateEvents')
  async events(@Input() { caller, params, query }: Call<'listGateEvents'>): Answered<'listGateEvents'> {
    await this.queries.visible(caller, params.id);
    return timeline(
      this.store.database,
      caller.workspace,
      { streams: [gateStream(params.id), cardsStream(params.id)] },
      query,
    );
  }

  @Route('getGateTrace')
  async trace(@Input() { caller, params }: Call<'getGateTrace'>): Answered<'getGateTrace'> {
    await this.queries.visible(caller, params.id);
    return readTrace(this.store.database, caller.workspace, params.id, this.settings.HOLDPOINT_TRACE_URL);
  }

  @Route('decideGate', { checksRoleItself: true })
  decide(@Input() { caller, params, body }: Call<'decideGate'>): Answered<'decideGate'> {
    return this.commands.decide(caller, params.id, body);
  }

  @Route('claimGate')
  claim(@Input() { caller, params, body }: Call<'claimGate'>): Answered<'claimGate'> {
    return this.commands.claim(caller, params.id, body);
  }

  @Route('reportOutcome')
  reportOutcome(@Input() { caller, params, body }: Call<'reportOutcome'>): Answered<'reportOutcome'> {
    return this.commands.reportOutcome(caller, params.id, body);
  }

  @Route('withdrawGate')
  withdraw(@Input() { caller, params, body }: Call<'withdrawGate'>): Answered<'withdrawGate'> {
    return this.commands.withdraw(caller, params.id, body);
  }

  @Route('eraseGate')
  erase(@Input() { caller, params, body }: Call<'eraseGate'>): Answered<'eraseGate'> {
    return this.commands.erase(caller, params.id, body);
  }

  @Route('listErasedGates')
  erased(@Input() { caller, query }: Call<'listErasedGates'>): Answered<'listErasedGates'> {
    return erasedGates(this.store.database, caller, query);
  }

  @Route('findDecider')
  async decider(@Input() { caller, query }: Call<'findDecider'>): Answered<'findDecider'> {
    return { name: await findDecider(this.store.database, caller, query.name) };
  }

  @Route('reassignGates')
  reassignMany(@Input() { caller, body }: Call<'reassignGates'>): Answered<'reassignGates'> {
    return this.commands.reassignMany(caller, body);
  }

  @Route('reassignGate')
  reassign(@Input() { caller, params, body }: Call<'reassignGate'>): Answered<'reassignGate'> {
    return this.commands.reassign(caller, params.id, body);
  }
}
