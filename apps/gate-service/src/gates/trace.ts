import type { Gate } from '@holdpoint/contracts';
import { trace } from '@opentelemetry/api';

/** Says on the current span which gate this is and why it stands as it does. None of it is a runner's text. */
export function traceGate({ id, kind, status, agent, task, risk, ruling }: Gate): void {
  trace.getActiveSpan()?.setAttributes({
    'holdpoint.agent': agent,
    'holdpoint.task.id': task.id,
    'holdpoint.gate.id': id,
    'holdpoint.gate.kind': kind,
    'holdpoint.gate.status': status,
    'holdpoint.risk.level': risk.level,
    'holdpoint.risk.families': risk.findings.map(({ family }) => family),
    'holdpoint.ruling.outcome': ruling.outcome,
    'holdpoint.ruling.cause': ruling.cause,
    'holdpoint.policy.version': ruling.policyVersion,
  });
}
