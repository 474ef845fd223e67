import type { Ruling } from '@holdpoint/contracts';
import { secondsAfter } from '@holdpoint/gate';
import { type Charge, millionths, ruleOn, type VersionedPolicy } from '@holdpoint/policy';
import type { PastCall } from './past-calls';

interface Window {
  uses: { until: string; amount: bigint }[];
  /** The first use that is still inside it. */
  start: number;
  total: bigint;
}

/** Rules on past calls in their order, with the totals that the draft's limits would have had. */
export class DraftLimits {
  private readonly windows = new Map<string, Window>();

  constructor(private readonly policy: VersionedPolicy) {}

  ruleOn({ call, grants }: Pick<PastCall, 'call' | 'grants'>): Ruling {
    const met: Charge[] = [];
    const ruling = ruleOn(call, this.policy, grants, (charge) => {
      met.push(charge);
      return this.windowOf(charge, call.now).total;
    });
    for (const charge of ruling.outcome === 'allow' ? met : []) {
      const [window, amount] = [this.windowOf(charge, call.now), millionths(charge.amount)];
      window.uses.push({ until: secondsAfter(call.now, charge.limit.withinSeconds), amount });
      window.total += amount;
    }
    return ruling;
  }

  private windowOf({ measure, variant, per }: Charge, now: string): Window {
    const key = `${measure} ${variant} ${per}`;
    const window = this.windows.get(key) ?? { uses: [], start: 0, total: 0n };
    this.windows.set(key, window);
    for (let use; (use = window.uses[window.start]) && use.until <= now; window.start++)
      window.total -= use.amount;
    return window;
  }
}
