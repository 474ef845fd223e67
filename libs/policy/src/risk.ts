import type { AgentPolicy, Inspection, Risk } from '@holdpoint/contracts';

/** What inspection found, less the danger families that this agent's policy switches off. */
export function riskOf(inspection: Inspection, policy: AgentPolicy): Risk {
  const findings = inspection.findings.filter(({ family }) => !policy.ignoreDanger.includes(family));
  const harmless = inspection.readOnly ? 'read_only' : 'other';
  return {
    level: findings.length > 0 ? 'danger' : harmless,
    reasons: [...new Set(findings.map(({ reason }) => reason))],
    findings,
  };
}
