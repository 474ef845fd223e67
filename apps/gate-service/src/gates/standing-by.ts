import { Injectable } from '@nestjs/common';
import { context } from '@opentelemetry/api';
import type { UnitOfWork } from '../store';

type Act = (unit: UnitOfWork) => Promise<void>;

/** The claims that wait on this replica. One that is made in its approval's own commit saves a second one. */
@Injectable()
export class StandingBy {
  private readonly byGate = new Map<string, Set<Act>>();

  /** `act` runs in the caller's own trace. Its commit may yet be rolled back. */
  async during<T>(workspace: string, gateId: string, act: Act, wait: () => Promise<T>): Promise<T> {
    const key = `${workspace}/${gateId}`;
    const acts = this.byGate.get(key) ?? new Set();
    const bound = context.bind(context.active(), act);
    this.byGate.set(key, acts.add(bound));
    try {
      return await wait();
    } finally {
      acts.delete(bound);
      if (acts.size === 0) this.byGate.delete(key);
    }
  }

  /** The newest has the first turn: an older one may be of a runner that died unnoticed, and has been started again. */
  async approved(unit: UnitOfWork, gateId: string): Promise<void> {
    await [...(this.byGate.get(`${unit.workspace}/${gateId}`) ?? [])].at(-1)?.(unit);
  }
}
