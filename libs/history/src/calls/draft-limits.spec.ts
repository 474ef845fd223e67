import { initialPolicy } from '@holdpoint/policy';
import { DraftLimits } from './draft-limits';

test("a draft's limit counts what the draft would have allowed, for each value, in a window that slides", () => {
  const limit = { max: 100, withinSeconds: 60, sum: 'args.amount', per: 'args.to' };
  const interactive = { default: 'manual', rules: [{ tool: 'pay', ruling: 'allow', limit }] };
  const limits = new DraftLimits({ ...initialPolicy(), interactive, version: 2 });
  const pay = (seconds, amount, to = 'a') => {
    const call = {
      ...{ ask: { kind: 'tool', name: 'pay', args: { amount, to } }, task: {}, impacts: [] },
      inspection: { findings: [], boundaries: [] },
      now: new Date(seconds * 1000).toISOString(),
    };
    return limits.ruleOn({ call, grants: [] }).outcome;
  };
  expect(
    [pay(0, 60), pay(1, 60), pay(2, 60, 'b'), pay(3, 40), pay(59, 1), pay(60, 60), pay(61, 1)].join(),
  ).toBe('allow,manual,allow,allow,manual,allow,manual');
});
