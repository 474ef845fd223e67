import { type DecisionRequest, type Gate, Id, ProblemError } from '@holdpoint/contracts';
import type { GateState } from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import { Authority, type Caller, originOf } from '../callers';
import {
  coordinates,
  expecting,
  gateAfter,
  gateIn,
  logRefusal,
  orThrow,
  runCommand,
  StandingBy,
  taskIdOf,
  taskIn,
  traceGate,
  unlessErased,
} from '../gates';
import { Redaction } from '../masking';
import { whyBarredByPolicy } from '../policy';
import type { UnitOfWork } from '../store';

/** The same for every gate that is not left to it, and for one that does not exist, so that it tells an agent nothing. */
const notLeftTo = ({ name }: Caller) =>
  new ProblemError(
    'forbidden',
    `This needs the role approver, and ${name} has agent. An agent decides only the gates that a rule leaves to it as their coordinator. Use the token of a person who has the role.`,
  );

/** Whoever stops the coordinator's task means it to stop acting, also through its delegates. */
async function obstacleTo(
  unit: UnitOfWork,
  gate: GateState,
  { name, idSalt }: Caller,
): Promise<string | null> {
  const key = gate.delegation?.fromTask;
  const ids = key ? [gate.internal.sourceTaskId ?? taskIdOf(idSalt, name, key), Id.safeParse(key).data] : [];
  for (const id of ids.filter((id) => id !== undefined)) {
    const source = await taskIn(unit, id).catch(
      (error: unknown) => unlessErased(error) ?? ('erased' as const),
    );
    if (source === 'erased') return 'the task that delegated it has been erased';
    if (source?.agent !== name) continue;
    if (source.stop) return 'the task that delegated it has been stopped';
    if (source.haltedBy) return 'a safety hold has halted the task that delegated it';
  }
  return whyBarredByPolicy(unit, gate, name);
}

/** An agent's verdict. */
@Injectable()
export class CoordinatedVerdicts {
  constructor(
    private readonly authority: Authority,
    private readonly redaction: Redaction,
    private readonly standingBy: StandingBy,
  ) {}

  async decide(caller: Caller, gateId: string, request: DecisionRequest): Promise<Gate> {
    const { note, masked } = await this.redaction.mask(caller, { note: request.note });
    const answer = await this.authority.commit(caller, expecting({ gates: [gateId] }), async (unit) => {
      const gate = await gateIn(unit, gateId);
      if (!gate) return notLeftTo(caller);
      const origin = originOf(caller);
      const giveVerdict = async () => {
        const obstacle = gate.status === 'pending' ? await obstacleTo(unit, gate, caller) : null;
        const command = { ...request, ...origin, gateId, note, masked, obstacle };
        return gateAfter(
          unit,
          gateId,
          await runCommand(unit, gate.task.id, { ...command, type: 'coordinate' }),
        );
      };
      const answer = coordinates(caller, gate) ? await giveVerdict() : notLeftTo(caller);
      if (answer instanceof ProblemError) {
        if (answer.code === 'forbidden') await logRefusal(unit, gateId, origin, answer.message);
      } else if (answer.status === 'approved') await this.standingBy.approved(unit, gateId);
      return answer;
    });
    return traceGate(orThrow(answer));
  }
}
