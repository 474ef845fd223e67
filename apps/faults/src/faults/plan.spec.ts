import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { Random } from '../random';
import { FAULT_KINDS, missedFaults, planFaults } from './plan';

const planOf = (seed: number, seconds = 60) => planFaults(new Random(String(seed)), seconds);

describe('a plan of faults', () => {
  it('follows from its seed', () => {
    expect(planOf(1)).toEqual(planOf(1));
    expect(planOf(1)).not.toEqual(planOf(2));
  });

  it('has every kind in a minute, and none that outlasts it', () => {
    const holds = (seed: number) => {
      const plan = planOf(seed);
      expect(new Set(plan.map(({ kind }) => kind))).toEqual(new Set(FAULT_KINDS));
      expect(plan.filter(({ atMs, forMs }) => atMs < 0 || atMs + forMs > 60_000)).toEqual([]);
    };
    fc.assert(fc.property(fc.nat(), holds), { seed: SEED });
  });

  it('is not met if a kind never struck, or too few did', () => {
    const plan = planOf(1);
    const withoutWipe = plan.filter(({ kind }) => kind !== 'wipe NATS');
    expect(missedFaults(plan, plan)).toEqual([]);
    expect(missedFaults(plan, withoutWipe)).toEqual(['No fault of the kind "wipe NATS" met its target.']);
    expect(missedFaults(plan, plan.slice(0, 9))).toContain(
      `Only 9 of ${plan.length} faults met their target.`,
    );
  });
});
