import type { Rule } from '@holdpoint/contracts';
import {
  type Call,
  checkPolicy,
  grantOffer,
  initialPolicy,
  ruleOn,
  type VersionedPolicy,
} from '@holdpoint/policy';
import type { PastCall } from './past-calls';

export interface Habit {
  rule: Rule;
  approvals: number;
  approvers: string[];
  /** The pings that the rule would have saved, whether or not they were answered. */
  pings: number;
}

// To approve a file tool's work in the project is not to approve it on the whole machine.
const FILE_CONDITIONS = {
  edit: "file.action == 'edit' && file.inWorkingFolder && !file.runsCode",
  read: "file.action == 'read' && file.inWorkingFolder",
};

/** Groups calls by the narrowest rule that would allow them, to find the ones that people always approve. */
export class Habits {
  pings = 0;
  private readonly groups = new Map<string, Habit & { isDoubtful: boolean }>();

  constructor(private readonly policy: VersionedPolicy) {}

  add({ call, gate, wasPing }: PastCall): void {
    if (wasPing) this.pings++;
    // A rule that someone wrote is not second-guessed, and danger is never the default's to rule on.
    const ruling = ruleOn(call, this.policy, []);
    const scope = ruling.cause === 'default' && !call.task.unattended && grantOffer(call, ruling);
    const rule = scope && scope.type === 'tool' && ruleFor(call, scope);
    if (!rule) return;

    const key = JSON.stringify(rule);
    const group = this.groups.get(key) ?? { rule, approvals: 0, approvers: [], pings: 0, isDoubtful: false };
    this.groups.set(key, group);
    const { decision } = gate;
    // Findings here are of a danger family that this policy switches off, so the rule would let them through.
    group.isDoubtful ||=
      call.inspection.findings.length > 0 ||
      call.impacts.length > 0 ||
      (decision?.verdict === 'reject' && decision.by.type !== 'policy');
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
      .filter(
        ({ isDoubtful, approvals, rule }) => !isDoubtful && approvals >= leastApprovals && canBeSaved(rule),
      )
      .map(({ isDoubtful: _, ...habit }) => habit)
      .sort((one, other) => other.pings - one.pings);
  }
}

function ruleFor(
  call: Call,
  { tool, server, command }: { tool: string; server: string | null; command: string | null },
): Rule | undefined {
  // An agent chooses these names, and one with a wildcard would make a rule for other tools too.
  if (/[*?]|\[masked:/.test(`${tool} ${server} ${command}`)) return undefined;
  const named = { ...(server !== null && { server }), tool };
  const when =
    command !== null
      ? `shell.scope == ${JSON.stringify(command)}`
      : Object.entries(FILE_CONDITIONS).find(([action]) => holds(`file.action == '${action}'`, call))?.[1];
  if (when === undefined) return { ...named, ruling: 'allow' };
  return holds(when, call) ? { ...named, when, ruling: 'allow' } : undefined;
}

function holds(when: string, call: Call): boolean {
  const interactive = { default: 'manual' as const, rules: [{ when, ruling: 'deny' as const }] };
  return ruleOn(call, { ...initialPolicy(), interactive, version: 0 }, []).outcome === 'deny';
}
