import { type Gate, type GateRequest, type OpenRequest, ProblemError } from '@holdpoint/contracts';
import type { OpenGate } from '@holdpoint/gate';
import { grantOffer, riskOf, ruleOn } from '@holdpoint/policy';
import { foundGate } from '@holdpoint/tracing';
import { Injectable } from '@nestjs/common';
import { Authority, type Caller, originOf } from '../callers';
import { assertNotContinuing } from '../continuations';
import { Digester } from '../digests';
import { directoryIn, entryNamed } from '../directory';
import {
  expectOpening,
  gateAfter,
  gateIdOf,
  gateIn,
  orThrow,
  runCommand,
  taskIdOf,
  taskIn,
  traceGate,
  withKnownOwner,
} from '../gates';
import { expectGrants, liveGrants } from '../grants';
import { keepImages } from '../images';
import { Ledger } from '../limits';
import { Redaction } from '../masking';
import { callOf, expectWorkspaceRules, policyOf } from '../policy';
import type { Needs } from '../store';
import { PendingCap } from './pending-cap';
import { Reviewer } from './reviewer';
import { revisionOf } from './revision';
import { terminalOf } from './terminal';

interface Opened {
  gate: Gate;
  isNew: boolean;
}

/** A masked key would name the wrong task, or none. */
function maskedSourceOf({ idSalt }: Caller, { delegation: raw }: GateRequest, masked: GateRequest) {
  if (raw?.fromTask === undefined || raw.fromTask === masked.delegation?.fromTask) return undefined;
  return taskIdOf(idSalt, raw.fromAgent, raw.fromTask);
}

/** Takes a raw request to its gate. Only the digest, the ruling and the masked form go any further. */
@Injectable()
export class Opener {
  private readonly pendingCap = new PendingCap();

  constructor(
    private readonly authority: Authority,
    private readonly redaction: Redaction,
    private readonly digester: Digester,
    private readonly reviewer: Reviewer,
    private readonly ledger: Ledger,
  ) {}

  async open(caller: Caller, raw: OpenRequest): Promise<Opened> {
    const taskId = taskIdOf(caller.idSalt, caller.name, raw.task.key);
    const gateId = gateIdOf(caller.idSalt, taskId, raw.callId);
    return foundGate(gateId, () => this.openAs(gateId, taskId, caller, raw));
  }

  private async openAs(
    gateId: string,
    taskId: string,
    caller: Caller,
    { claimKey, ...raw }: OpenRequest,
  ): Promise<Opened> {
    const askDigests = this.digester.of('ask', gateId, raw.ask);
    const keyDigests = claimKey === undefined ? undefined : this.digester.of('claim key', gateId, claimKey);
    const { request: masked, inspection } = await this.redaction.inspect(caller, {
      ...raw,
      revises: undefined,
    });

    const needs: Needs = (unit) => {
      expectOpening(unit, gateId, taskId);
      expectWorkspaceRules(unit);
      expectGrants(unit, caller.name, inspection.project);
    };
    const attempt = (reviewer: OpenGate['reviewer'] | undefined) =>
      this.authority.commit(caller, needs, async (unit) => {
        const agent = await entryNamed(directoryIn(unit), 'agent', caller.name);
        const task = await taskIn(unit, taskId);
        const policy = await policyOf(unit, agent, task);
        const request = { ...masked, task: await withKnownOwner(directoryIn(unit), raw.task, masked.task) };
        const call = callOf(agent, raw, request, inspection, unit.now, task);
        const grants = [...(task?.grants ?? []), ...(await liveGrants(unit, agent.name, inspection))];
        const account = await this.ledger.accountOf(unit, call, policy);
        const ruling = ruleOn(call, policy, grants, account.totals);
        // The bus is never asked under the workspace's lock.
        if (ruling.outcome === 'review' && !reviewer) return undefined;

        const isNew = !(await gateIn(unit, gateId));
        if (isNew) await assertNotContinuing(unit, task, raw);
        if (isNew && (ruling.outcome === 'manual' || ruling.outcome === 'review'))
          await this.pendingCap.assertRoom(unit, agent.name);
        const decided = await runCommand(unit, taskId, {
          type: 'open',
          ...originOf(caller),
          gateId,
          taskId,
          defaultOwner: agent.owner,
          request: { ...request, labels: { ...request.labels, ...agent.labels } },
          askDigests,
          keyDigests,
          inspection,
          risk: riskOf(inspection, policy),
          ruling,
          limitUses: account.usesOf(ruling),
          // From the masked names, since the offer is stored.
          grantOffer: grantOffer({ ...call, ask: request.ask }, ruling),
          claimWithinSeconds: policy.claimWithinSeconds,
          terminal: await terminalOf(unit, agent, call, policy, ruling),
          sourceTaskId: maskedSourceOf(caller, raw, masked),
          reviewer: reviewer ?? { missing: 'No model was asked.' },
          revision: isNew ? await revisionOf(unit, this.digester, taskId, raw) : undefined,
        });
        const gate = await gateAfter(unit, gateId, decided);
        if (gate instanceof ProblemError) return gate;
        if (isNew) await keepImages(unit, gate);
        return { gate, isNew };
      });

    const opened = orThrow(
      (await attempt(this.reviewer.known)) ?? (await attempt(await this.reviewer.ask()))!,
    );
    traceGate(opened.gate);
    return opened;
  }
}
