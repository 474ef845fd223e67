// Work that one agent hands to another: what the first may decide of it, and what it is told.
import { z } from 'zod';
import { Kind } from './ask';
import { Actor, page, RunnerKey, Time } from './fields';
import { Awaiting, Delivery, Gate, GateStatus, Outcome } from './gate';
import type { Inspection } from './inspection';
import type { ApprovalTerms } from './policy';
import { GateQuery, PageQuery, WaitQuery } from './queries';
import { AGENT, ANYONE, type Route } from './route';

/** How a delegate's gate stands. It has nothing of the ask, and nobody's note. */
export const DelegationReceipt = z
  .object({
    gateId: z.string(),
    taskId: z.string().describe("The delegate's task"),
    agent: z.string().describe('The delegate. That the work was delegated to it is its own word.'),
    team: z.string().nullable(),
    kind: Kind,
    status: GateStatus,
    awaiting: Awaiting,
    coordinator: z.string().nullable().describe('The agent that may decide it too'),
    decidedBy: z
      .object({ type: Actor.shape.type, name: z.string().nullable() })
      .nullable()
      .describe("An agent is told no name but a coordinator's"),
    outcome: Outcome.shape.result.nullable(),
    notice: Delivery.shape.status
      .nullable()
      .describe("How the card for the team's channel stands. Null where no notifier has tried one."),
    requestedAt: Time,
    deadline: Time.nullable(),
  })
  .meta({ id: 'DelegationReceipt' });
export type DelegationReceipt = z.infer<typeof DelegationReceipt>;

export const DelegationQuery = PageQuery.extend({ status: GateStatus.optional() });
export type DelegationQuery = z.infer<typeof DelegationQuery>;

export const CoordinatedQuery = PageQuery.extend({
  fromTask: RunnerKey.optional().describe('Only those that were delegated from your task of this key'),
  idPrefix: GateQuery.shape.idPrefix,
  ...WaitQuery.shape,
});
export type CoordinatedQuery = z.infer<typeof CoordinatedQuery>;

// prettier-ignore
export const DELEGATION_ROUTES = {
  listCoordinatedGates: { at: 'GET /v1/coordinated-gates', summary: 'The pending gates that you may decide as their coordinator, newest first, or wait for one', roles: AGENT, query: CoordinatedQuery, answer: page(Gate) },
  listDelegations: { at: 'GET /v1/tasks/{id}/delegations', summary: 'A receipt for each gate that was delegated from a task, newest first', roles: ANYONE, query: DelegationQuery, answer: page(DelegationReceipt) },
} as const satisfies Record<string, Route>;

type Work = Pick<Gate, 'agent' | 'kind' | 'delegation' | 'impacts' | 'safetyHold'> & {
  inspection: Pick<Inspection, 'findings' | 'effects'>;
  terms: Pick<ApprovalTerms, 'approvers' | 'quorum' | 'barOwner'>;
};

/** What no rule can leave to this agent. Policy, the aggregate and the audit's verifier all go by it. */
export function whyNotForCoordinator(name: string, work: Work): string | null {
  const { agent, kind, delegation, impacts, safetyHold, inspection, terms } = work;
  if (agent === name) return 'it is its own call';
  if (delegation?.fromAgent !== name) return 'it did not delegate this';
  if (kind !== 'tool' && kind !== 'workflow') return 'a person answers this kind of ask';
  // Also of a family that the agent's policy switches off.
  if (inspection.findings.length > 0) return 'the call shows danger';
  if (safetyHold) return 'it is a safety hold';
  if (impacts.length > 0) return 'it is high-impact work';
  const { effects = [] } = inspection;
  if (kind === 'tool' && (effects.length === 0 || effects.some(({ grantable }) => grantable === 'never')))
    return 'one of its effects asks a person every time';
  if (terms.approvers !== null || terms.quorum > 1 || terms.barOwner)
    return 'it is under named approvers, a quorum or an owner bar';
  return null;
}
