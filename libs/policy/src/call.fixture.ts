import type { Ask, Grant, GrantScope, JsonObject, Rule, RuleRuling } from '@holdpoint/contracts';
// eslint-disable-next-line @nx/enforce-module-boundaries -- Grants are tested on the effects that real calls have.
import { inspectCall } from '@holdpoint/inspection';
import { type Call, initialPolicy, type VersionedPolicy } from './index';

export const DANGER = { family: 'deletion', reason: 'It deletes a folder.', excerpt: null } as const;
export const HOLD = { reason: 'Unusual activity', enforcement: 'paused' } as const;
export const UNATTENDED = { key: 'run-1', title: null, owner: 'admin', unattended: true };

export function asking(ask: Ask, more: Partial<Call> = {}): Call {
  return {
    ask,
    inspection: inspectCall(ask, []),
    agent: 'default',
    task: { ...UNATTENDED, unattended: false },
    labels: {},
    impacts: [],
    delegation: null,
    safetyHold: null,
    now: '2026-01-01T12:00:00.000Z',
    ...more,
  };
}

export const tool = (name: string, args: JsonObject = {}, more: Partial<Call> = {}): Call =>
  asking({ kind: 'tool', name, args }, more);

export const mcp = (server: string, name: string, args: JsonObject = {}): Call =>
  asking({ kind: 'tool', server, name, args });

export const shell = (scope: string | null, found: Partial<Call['inspection']> = {}): Call =>
  tool(
    'Bash',
    { command: scope ?? 'a; b' },
    {
      inspection: {
        ...inspectCall({ kind: 'tool', name: 'Bash', args: { command: scope ?? 'eval $x' } }, []),
        readOnly: false,
        shell: { scope },
        ...found,
      },
    },
  );

export function policy(
  fallback: RuleRuling,
  rules: Rule[] = [],
  more: Partial<VersionedPolicy> = {},
): VersionedPolicy {
  const both = { default: fallback, rules };
  return { ...initialPolicy(), interactive: both, unattended: both, version: 7, ...more };
}

export function grantOf(scope: GrantScope): Grant {
  return { id: 'g1', scope, by: { type: 'person', id: 'p1', name: 'admin' }, at: '2026-01-01T00:00:00Z' };
}
