import {
  COMMANDS,
  type Gate,
  type Payloads,
  ProblemError,
  type ReassignmentRequest,
  type Reassignments,
  type Reply,
} from '@holdpoint/contracts';
import { coveredBy, dependsOnRoster } from '@holdpoint/gate';
import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import { Authority, type Caller, canSee, lackOfRole, originOf } from '../callers';
import { assertNamesExist, Directories, directoryIn, namesAt, notFound } from '../directory';
import {
  expecting,
  gateAfter,
  GateCommands,
  gateIn,
  logRefusal,
  orThrow,
  recheck,
  runCommand,
  StandingBy,
  traceGate,
} from '../gates';
import { makeRoomForGrant } from '../grants';
import { type Answered, type Call, Input, Route } from '../http';
import { Redaction } from '../masking';
import { Store } from '../store';
import { deciderOf } from './bridge';
import { CoordinatedVerdicts } from './coordinated';
import { withPickedOptions } from './picked-options';
import { Suggestions } from './suggestions';
import { userOf } from './user';

const ABOUT_ONE_GATE = new Set(['not_found', 'erased', 'already_settled', 'invalid_request']);

/** What people and models say of a gate, and who is asked to. */
@Controller()
export class VerdictsController {
  constructor(
    private readonly store: Store,
    private readonly authority: Authority,
    private readonly directories: Directories,
    private readonly gates: GateCommands,
    private readonly redaction: Redaction,
    private readonly suggestions: Suggestions,
    private readonly standingBy: StandingBy,
    private readonly coordinated: CoordinatedVerdicts,
  ) {}

  /** Checks the role itself, because an attempt by someone who may not decide is logged. */
  @Route('decideGate', { checksRoleItself: true })
  async decide(@Input() { caller, params, body }: Call<'decideGate'>): Answered<'decideGate'> {
    if (caller.type === 'agent') return this.coordinated.decide(caller, params.id, body);
    const { verdict, mode, grant, shownHash, suggest, ...texts } = body;
    const gateId = params.id;
    const origin = originOf(caller);
    const wasBarred = lackOfRole(caller, ['approver']);
    const masked = await this.redaction.mask(caller, wasBarred ? {} : texts);
    if (suggest && !wasBarred) await this.suggestions.assertFit(caller, gateId, suggest);
    // A patch is checked only for someone who sees the gate, and their rights may grow before the commit.
    const isUnchecked = (gate: Gate) => suggest !== undefined && !canSee(caller, gate.agent);

    const answer = await this.authority.commit(
      caller,
      expecting({ gates: [gateId] }),
      async (unit, caller) => {
        const barred = wasBarred ?? lackOfRole(caller, ['approver']);
        const gate = await gateIn(unit, gateId);
        if (!gate) return barred ?? notFound('gate');
        if (!barred && isUnchecked(gate) && canSee(caller, gate.agent)) return notFound('gate');
        const giveVerdict = async () => {
          const decider = await deciderOf(unit, caller, gate.agent, texts.onBehalfOf);
          if (decider instanceof ProblemError) return decider;
          const refusal = grant === 'project' && (await makeRoomForGrant(unit, decider, gate));
          if (refusal) return refusal;
          if (dependsOnRoster(gate)) await recheck(unit, gateId);
          const { roles, agents, groups, email, signedIn, bridge } = decider;
          const covering = gate.approval.approvers
            ? coveredBy(await directoryIn(unit).roster(), decider.name, unit.now)
            : [];
          const decided = await runCommand(unit, gate.task.id, {
            type: 'decide',
            covering,
            gateId,
            ...{ ...originOf(decider), roles, agents, groups, email, signedIn },
            ...{ verdict, mode, grant, shownHash, suggest, ...masked },
            ...withPickedOptions(gate, texts, masked),
            ...(bridge
              ? { bridge, onBehalfOf: undefined }
              : texts.onBehalfOf &&
                userOf(await directoryIn(unit).roster(), texts.onBehalfOf, masked.onBehalfOf!)),
          });
          return gateAfter(unit, gateId, decided);
        };
        const answer = barred ?? (await giveVerdict());
        if (!(answer instanceof ProblemError)) {
          if (answer.status === 'approved') await this.standingBy.approved(unit, gateId);
          return answer;
        }
        if (answer.code !== 'forbidden') return answer;
        await logRefusal(unit, gateId, origin, answer.message);
        return barred ?? (canSee(caller, gate.agent) ? answer : notFound('gate'));
      },
    );
    return traceGate(orThrow(answer));
  }

  @Route('reassignGate')
  async reassign(@Input() { caller, params, body }: Call<'reassignGate'>): Answered<'reassignGate'> {
    return this.handOver(caller, params.id, await this.maskReason(caller, body));
  }

  /** Each gate is a command of its own, so one that has settled meanwhile does not keep the others back. */
  @Route('reassignGates')
  async reassignMany(@Input() { caller, body }: Call<'reassignGates'>): Answered<'reassignGates'> {
    const { gateIds, ...request } = body;
    const masked = await this.maskReason(caller, request);
    await assertNamesExist(
      this.directories.of(caller.workspace),
      ['person', 'group'],
      namesAt('approvers', request.approvers),
    );
    const result: Reassignments = { reassigned: [], refused: [] };
    const one = (gateId: string) =>
      this.handOver(caller, gateId, masked).then(
        () => result.reassigned.push(gateId),
        (error: unknown) => {
          if (!(error instanceof ProblemError) || !ABOUT_ONE_GATE.has(error.code)) throw error;
          result.refused.push({ gateId, detail: error.message });
        },
      );
    await Promise.all([...new Set(gateIds)].map(one));
    return result;
  }

  @MessagePattern(COMMANDS.recordReview.subject)
  async review(@Payload() { workspace, gateId, review }: Payloads['recordReview']): Reply<'recordReview'> {
    const patterns = await this.directories.of(workspace).patterns();
    const { reason } = await this.redaction.mask({ patterns }, { reason: review.reason });
    const answer = await this.store.commit(workspace, expecting({ gates: [gateId] }), async (unit) => {
      const gate = await gateIn(unit, gateId);
      if (!gate) return notFound('gate');
      const command = { type: 'review', gateId, review: { ...review, reason } } as const;
      return gateAfter(unit, gateId, await runCommand(unit, gate.task.id, command));
    });
    return orThrow(answer);
  }

  private async maskReason(caller: Caller, request: ReassignmentRequest): Promise<ReassignmentRequest> {
    const { reason } = await this.redaction.mask(caller, { reason: request.reason });
    return { ...request, reason };
  }

  private handOver(caller: Caller, gateId: string, request: ReassignmentRequest): Promise<Gate> {
    return this.gates.run(caller, gateId, async (_, unit) => {
      await assertNamesExist(directoryIn(unit), ['person', 'group'], namesAt('approvers', request.approvers));
      return {
        type: 'reassign',
        gateId,
        ...originOf(caller),
        ...request,
        roster: await directoryIn(unit).roster(),
      };
    });
  }
}
