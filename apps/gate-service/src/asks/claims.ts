import { type Ask, type ClaimRequest, type Gate, ProblemError } from '@holdpoint/contracts';
import { type ClaimGate, type GateState, gateView, isSame } from '@holdpoint/gate';
import { afterWait } from '@holdpoint/tracing';
import { Injectable } from '@nestjs/common';
import { Authority, type Caller, canSee, originOf } from '../callers';
import { Digester } from '../digests';
import { GateCommands, gateIn, GateQueries, runCommand, StandingBy, traceGate } from '../gates';
import type { Share } from '../http';
import { isRuledStricter } from '../policy';
import type { UnitOfWork } from '../store';

/** What a claim that waits for its verdict needs of the transport that it came by. */
export interface Wait {
  seconds: number;
  share: Share;
  /** Ends the wait early. */
  signal?: AbortSignal;
  /** No answer would reach the runner. */
  hasLeft(): boolean;
  ifStillAdmitted(): Promise<unknown>;
}

interface Claim {
  caller: Caller;
  /** Raw. */
  ask: Ask;
  command: Omit<ClaimGate, 'isRulingChanged'>;
}

const awaitsVerdict = ({ status, claimable }: GateState) => status === 'pending' && claimable;

/** Spends approvals. */
@Injectable()
export class Claims {
  constructor(
    private readonly authority: Authority,
    private readonly gates: GateCommands,
    private readonly queries: GateQueries,
    private readonly standingBy: StandingBy,
    private readonly digester: Digester,
  ) {}

  async claim(caller: Caller, gateId: string, { ask, claimKey }: ClaimRequest, wait?: Wait): Promise<Gate> {
    const askDigests = this.digester.of('ask', gateId, ask);
    const keyDigests = this.digester.of('claim key', gateId, claimKey);
    const command = { type: 'claim', gateId, ...originOf(caller), askDigests, keyDigests } as const;
    const claimed = wait && (await this.waitForVerdict({ caller, ask, command }, wait));
    if (claimed) return claimed;
    return afterWait(() =>
      this.gates.run(caller, gateId, async (gate, unit) => {
        // A save judges the masked call. This is the raw one, so nothing slips between the two.
        const isRulingChanged = gate.status === 'approved' && (await isRuledStricter(unit, gate, ask));
        // As late as it can be known: the lock may have been long in coming.
        if (wait?.hasLeft()) throw new ProblemError('unavailable', 'The connection was lost. Claim again.');
        return { ...command, isRulingChanged };
      }),
    );
  }

  /** Returns the gate if the approval's own commit made this claim. Otherwise the claim is still to be judged. */
  private async waitForVerdict(claim: Claim, wait: Wait): Promise<Gate | undefined> {
    const { caller } = claim;
    const { gateId, keyDigests } = claim.command;
    let wasTried = false;
    const act = (unit: UnitOfWork) => ((wasTried = true), this.claimIfSure(unit, claim, wait));
    wait.share.becomeWait();
    const gate = await this.standingBy.during(caller.workspace, gateId, act, () =>
      this.queries.waitWhile(awaitsVerdict, caller, gateId, wait.seconds, wait.signal),
    );
    // A wait that ends during that commit must not answer "pending" of a claim that has been made.
    if (wasTried) return gate.internal.claim?.key.value === keyDigests[0].value ? gateView(gate) : undefined;
    if (!awaitsVerdict(gate)) return undefined;
    const shown = await this.queries.show(caller, gate);
    await wait.ifStillAdmitted();
    const detail = 'The gate is still pending. Do not run the action; claim again to go on waiting.';
    throw new ProblemError('not_approved', detail, { gate: shown });
  }

  /** In someone else's command, so whatever would be refused is left for the claim's own. */
  private async claimIfSure(unit: UnitOfWork, { caller, ask, command }: Claim, wait: Wait): Promise<void> {
    const gate = (await gateIn(unit, command.gateId))!;
    const isSure =
      canSee(caller, gate.agent) &&
      gate.claimable &&
      isSame(gate.internal.digest, command.askDigests) &&
      (await this.authority.stands(unit, caller)) &&
      !(await isRuledStricter(unit, gate, ask));
    if (!isSure || wait.hasLeft()) return;
    await afterWait(async () => {
      await runCommand(unit, gate.task.id, { ...command, isRulingChanged: false });
      traceGate((await gateIn(unit, gate.id))!);
    });
  }
}
