import type { DelegationReceipt, Gate } from '@holdpoint/contracts';

/** Each field is named, so that nothing which is added to a gate reaches the source agent by itself. */
export function receiptOf(gate: Gate, { withNames }: { withNames: boolean }): DelegationReceipt {
  const by = gate.decision?.by;
  return {
    gateId: gate.id,
    taskId: gate.task.id,
    agent: gate.agent,
    team: gate.delegation?.team ?? null,
    kind: gate.kind,
    status: gate.status,
    awaiting: gate.awaiting,
    coordinator: gate.approval.coordinator ?? null,
    decidedBy: by ? { type: by.type, name: withNames || by.type === 'agent' ? by.name : null } : null,
    outcome: gate.claim?.outcome?.result ?? null,
    notice: noticeOf(gate),
    requestedAt: gate.requestedAt,
    deadline: gate.deadline,
  };
}

/** One platform that reached the team is enough. Notifiers report its channel under these names. */
function noticeOf({ delegation, labels, deliveries = [] }: Gate): DelegationReceipt['notice'] {
  const names = delegation?.team ? [`team ${delegation.team}`] : ['the team', `team ${labels.team}`];
  const statuses = deliveries.flatMap(({ to, status }) => (names.includes(to) ? status : []));
  return (['delivered', 'retrying', 'failed'] as const).find((status) => statuses.includes(status)) ?? null;
}
