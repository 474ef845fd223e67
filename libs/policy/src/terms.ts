import type { ApprovalTerms, Rule } from '@holdpoint/contracts';

export function termsOf(rule?: Rule): ApprovalTerms {
  return {
    approvers: rule?.approvers ?? null,
    quorum: rule?.quorum ?? 1,
    barOwner: rule?.barOwner ?? false,
    remindAfterSeconds: rule?.remindAfterSeconds ?? null,
    escalate: rule?.escalate ?? null,
  };
}

/** Whether it takes more than any one approver's word. */
export function narrowsApproval({ approvers, quorum, barOwner }: ApprovalTerms): boolean {
  return approvers !== null || quorum > 1 || barOwner;
}

/**
 * When a condition fails, any of several rules may be the one that was meant, and a malformed call must not buy an
 * easier approval. So the terms of all of them apply. If nobody can meet them, an admin reassigns the gate.
 */
export function strictestOf(rules: Rule[]): Rule | undefined {
  const [strictest] = rules.toSorted(
    (a, b) => Number(!!b.approvers) - Number(!!a.approvers) || (b.quorum ?? 1) - (a.quorum ?? 1),
  );
  if (!strictest) return undefined;
  const isNamedByAll = (name: string) => rules.every(({ approvers }) => approvers?.includes(name) ?? true);
  const hasOtherApprovers = rules.some((rule) => rule !== strictest && rule.approvers);
  return {
    ...strictest,
    approvers: strictest.approvers?.filter(isNamedByAll),
    quorum: Math.max(...rules.map(({ quorum = 1 }) => quorum)),
    barOwner: rules.some((rule) => rule.barOwner),
    escalate: hasOtherApprovers ? undefined : strictest.escalate,
  };
}

/** The terms of a workspace's rules and the agent's together. A timer that only one of them sets is kept. */
export function underBoth(above: Rule[], own: Rule | undefined): Rule {
  const rules = own ? [...above, own] : above;
  return {
    ...strictestOf(rules)!,
    timeout: rules.find((rule) => rule.timeout)?.timeout,
    remindAfterSeconds: rules.find((rule) => rule.remindAfterSeconds)?.remindAfterSeconds,
  };
}

/** Whether an escalation would let in someone whom the new terms name nowhere. */
export function escalatesToStrangers(before: ApprovalTerms, { approvers, escalate }: ApprovalTerms): boolean {
  const named = approvers && [...approvers, ...(escalate?.to ?? [])];
  return named !== null && (before.escalate?.to.some((name) => !named.includes(name)) ?? false);
}

/** A gate that was opened with none never gets one, so gaining one is no change. */
export const losesCoordinator = (before: ApprovalTerms, after: ApprovalTerms): boolean =>
  before.coordinator !== undefined && before.coordinator !== after.coordinator;

export function sameDeciders(a: ApprovalTerms, b: ApprovalTerms): boolean {
  const names = ({ approvers }: ApprovalTerms) => JSON.stringify(approvers && [...new Set(approvers)].sort());
  return a.quorum === b.quorum && a.barOwner === b.barOwner && names(a) === names(b);
}
