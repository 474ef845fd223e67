import { describeEffects, type Effect, hasMask, isProjectEdit, type Rule } from '@holdpoint/contracts';
import { type Call, checkPolicy, grantOffer, ruleOn, type VersionedPolicy } from '@holdpoint/policy';
import type { PastCall } from './past-calls';

export interface Habit {
  rule: Rule;
  approvals: number;
  approvers: string[];
  /** The pings that the rule would have saved, whether or not they were answered. */
  pings: number;
}

/** Groups calls by the narrowest rule that would allow them, to find the ones that people always approve. */
export class Habits {
  pings = 0;
  private readonly groups = new Map<string, Habit & { conditions: string[] }>();
  /** By effect, since a rule allows each of its effects in any company. */
  private readonly doubtful = new Set<string>();

  constructor(private readonly policy: VersionedPolicy) {}

  add({ call, gate, wasPing }: PastCall): void {
    if (wasPing) this.pings++;
    // A rule that someone wrote is not second-guessed, and danger is never the default's to rule on.
    const ruling = ruleOn(call, this.policy, []);
    if (ruling.cause !== 'default' || ruling.limits || ruling.workspace?.rule || call.task.unattended) return;
    const effects = ruling.uncovered ?? [];
    const conditions = effects.map(conditionFor).sort();
    const { decision } = gate;
    // Findings here are of a danger family that this policy switches off, so the rule would let them through.
    if (
      call.inspection.findings.length > 0 ||
      call.impacts.length > 0 ||
      gate.terminal?.answer?.verdict === 'reject' ||
      (decision?.verdict === 'reject' && decision.by.type !== 'policy')
    )
      conditions.forEach((condition) => this.doubtful.add(condition));
    const rule = grantOffer(call, ruling) && effects.every(mayBeRule) && ruleFor(call, effects, conditions);
    if (!rule) return;

    const key = JSON.stringify([rule.server, rule.tool, conditions]);
    const group = this.groups.get(key) ?? { rule, conditions, approvals: 0, approvers: [], pings: 0 };
    this.groups.set(key, group);
    if (wasPing) group.pings++;
    if (decision?.verdict !== 'approve' || decision.by.type !== 'person') return;
    group.approvals++;
    if (!group.approvers.includes(decision.by.name)) group.approvers.push(decision.by.name);
  }

  /** Those that save the most come first. */
  found(leastApprovals: number): Habit[] {
    const { interactive } = this.policy;
    const canBeSaved = (rule: Rule) =>
      checkPolicy({ ...this.policy, interactive: { ...interactive, rules: [...interactive.rules, rule] } })
        .length === 0;
    return [...this.groups.values()]
      .filter(({ conditions }) => !conditions.some((condition) => this.doubtful.has(condition)))
      .filter(({ approvals, rule }) => approvals >= leastApprovals && canBeSaved(rule))
      .map(({ conditions: _, ...habit }) => habit)
      .sort((one, other) => other.pings - one.pings);
  }
}

/** A rule outlives any grant, and holds in every project. */
const mayBeRule = ({ grantable, place, target, detail }: Effect) =>
  grantable === 'project' && place !== 'outside' && ![target, detail].some(hasMask);

function conditionFor(effect: Effect): string {
  const tests = (['kind', 'place', 'target', 'detail'] as const).map(
    (name) => `effect.${name} == ${JSON.stringify(effect[name])}`,
  );
  return [...tests, ...(isProjectEdit(effect) ? ['task.mode != "ask_edits"'] : [])].join(' && ');
}

function ruleFor({ ask }: Call, effects: Effect[], conditions: string[]): Rule | undefined {
  const description = `It ${describeEffects(effects)}.`;
  const rule: Rule = { when: conditions.join(' || '), ruling: 'allow', description };
  if (ask.kind !== 'tool' || !effects.some(({ detail }) => detail === 'tool')) return rule;
  // An agent chooses these names, and one with a wildcard would make a rule for other tools too.
  if (/[*?]/.test(`${ask.name} ${ask.server}`)) return undefined;
  return { ...(ask.server && { server: ask.server }), tool: ask.name, ...rule };
}
