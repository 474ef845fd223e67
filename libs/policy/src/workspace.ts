// A workspace's rules. They are tried beside the agent's own, and the stricter word stands.
import type { Rule, RuleRuling, RuleTrace, Ruling } from '@holdpoint/contracts';
import { type Call, targetOf, type VersionedPolicy } from './call';
import { matchRules, mismatch } from './match';
import { riskOf } from './risk';
import { reasonOf, STRICTNESS } from './strictness';

export interface Tightening {
  /** The least that must happen to the call. Null where no rule has a say. */
  floor: Pick<Ruling, 'outcome' | 'cause' | 'reason' | 'rule'> | null;
  /** Those whose terms apply, with the agent's. */
  rules: Rule[];
  /** For the ruling. */
  noted: Ruling['workspace'];
  trace: RuleTrace[];
}

export function tighteningOf(call: Call, policy: VersionedPolicy): Tightening {
  const [{ workspace }, target] = [policy, targetOf(call.ask)];
  if (!workspace?.rules.length || !target) return { floor: null, rules: [], noted: undefined, trace: [] };

  // What an agent's policy switches off must not blind these.
  const risk = riskOf(call.inspection, { ...policy, ignoreDanger: [] });
  const { matched, failed, trace } = matchRules(workspace.rules, call, target, risk);
  const [strictest] = [
    ...matched.map(({ number, rule }) => ({
      number,
      outcome: rule.ruling,
      reason: reasonOf(`Workspace rule ${number}`, rule),
    })),
    ...failed.map(({ number, why }) => ({
      number,
      outcome: 'manual' as const,
      reason: `The condition of workspace rule ${number} ${why}.`,
    })),
  ].sort((a, b) => STRICTNESS[b.outcome] - STRICTNESS[a.outcome]);
  return {
    floor: strictest
      ? { outcome: strictest.outcome, cause: 'workspace', reason: strictest.reason, rule: null }
      : null,
    rules: [...failed, ...matched].map(({ rule }) => rule),
    noted: { version: workspace.version, rule: strictest?.number ?? null },
    trace: trace.map((step) => ({ ...step, workspace: true })),
  };
}

/** Whether the outcome is too loose for a call on which the rule had a say. A condition may fail, and a person then decides. */
export const isLooserThan = (outcome: RuleRuling, { ruling, when }: Rule): boolean =>
  STRICTNESS[outcome] < STRICTNESS[ruling === 'deny' && when !== undefined ? 'manual' : ruling];

/** Whether a rule matches a call whatever its arguments, which the log does not have in the raw. */
export function matchesByName(rule: Rule, call: Pick<Call, 'ask' | 'inspection'>): boolean {
  const target = targetOf(call.ask);
  return target !== null && rule.when === undefined && mismatch(rule, target, call) === null;
}
