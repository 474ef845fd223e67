import type { Gate, JsonObject } from '@holdpoint/contracts';

/** As much of a gate as a review reads. */
export function gateAsking(args: JsonObject): Partial<Gate> {
  return {
    awaiting: 'model',
    agent: 'default',
    task: { id: 't1', key: 'run-1', title: null },
    ask: { kind: 'tool', name: 'notify', args },
    intent: null,
    userRequest: 'Tell the team',
    delegation: null,
    labels: {},
    boundaries: [],
    impacts: [],
    risk: { level: 'other', reasons: [], findings: [] },
  };
}
