import type { Origin } from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import { directoryIn } from '../directory';
import { type Needs, Store, type UnitOfWork, type Work } from '../store';
import { type Caller, inRole, lackOfRole, originOf, rootOf } from './caller';
import { SignInMethods } from './sign-in';

/** Commits someone's command. Authority is judged here: what was true when the request came may no longer be. */
@Injectable()
export class Authority {
  constructor(
    private readonly store: Store,
    private readonly methods: SignInMethods,
  ) {}

  /** `work` gets the caller as they are under the lock. It is not run if they have lost their access, or the role. */
  commit<T>(caller: Caller, work: Work<T, [Caller]>): Promise<T>;
  commit<T>(caller: Caller, needs: Needs, work: Work<T, [Caller]>): Promise<T>;
  commit<T>(caller: Caller, ...rest: [Work<T, [Caller]>] | [Needs, Work<T, [Caller]>]): Promise<T> {
    const [needs, work] = rest.length === 2 ? rest : [undefined, rest[0]];
    const root = rootOf(caller.proof);
    const kind = this.methods.get(root.method)?.entryKind;
    const allNeeds: Needs = (unit) => {
      if (kind) directoryIn(unit).expect(kind, root.id);
      directoryIn(unit).expect(caller.type, caller.name);
      needs?.(unit);
    };
    return this.store.commit(caller.workspace, allNeeds, async (unit) => {
      const now = await this.lookUp(unit, caller);
      if (!now) throw this.methods.refusal(caller.proof.method, caller.via);
      return work(unit, inRole(now, caller.needsRole));
    });
  }

  /** The same judgement, for a command that joins another's commit. */
  async stands(unit: UnitOfWork, caller: Caller): Promise<boolean> {
    const now = await this.lookUp(unit, caller);
    return now !== undefined && !lackOfRole(now, caller.needsRole);
  }

  private async lookUp(unit: UnitOfWork, caller: Caller): Promise<Caller | undefined> {
    const rights = await this.methods.rightsOf(caller.proof, directoryIn(unit));
    unit.mindDeadline(rights?.expiresAt);
    if (rights?.id !== caller.id || (rights.expiresAt && rights.expiresAt <= unit.now)) return undefined;
    return { ...caller, ...rights };
  }

  /** Commits one change, with the caller as its origin. */
  change<Args extends unknown[], T>(
    caller: Caller,
    change: Work<T, [Origin, ...Args]>,
    ...args: Args
  ): Promise<T> {
    return this.commit(caller, (unit) => change(unit, originOf(caller), ...args));
  }
}
