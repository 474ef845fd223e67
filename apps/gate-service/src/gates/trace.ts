import type { Gate, GateTrace } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { headOfEvent, isSampled, parseTraceparent } from '@holdpoint/tracing';
import { trace } from '@opentelemetry/api';
import { notFound } from '../directory';
import { gateStream } from './ids';

/** Says on the current span which gate this is and why it stands as it does. None of it is a runner's text. */
export function traceGate(gate: Gate): Gate {
  const { id, kind, status, agent, task, risk, ruling } = gate;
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
  return gate;
}

export async function readTrace(
  sql: Sql,
  workspace: string,
  gateId: string,
  urlTemplate: string | undefined,
): Promise<GateTrace> {
  const [first] = await sql.query<{ start: string }>(
    'SELECT substr(gate.whole(body), 1, 1000) AS start FROM gate.events WHERE workspace = $1 AND stream = $2 AND version = 1',
    [workspace, gateStream(gateId)],
  );
  const request = parseTraceparent(headOfEvent(first?.start ?? '')?.traceparent);
  // It has been erased just now.
  if (!request) throw notFound('gate');
  const { traceId } = request;
  const sampled = isSampled(request);
  return {
    traceId,
    sampled,
    url: sampled && urlTemplate ? urlTemplate.replaceAll('{traceId}', traceId) : null,
  };
}
