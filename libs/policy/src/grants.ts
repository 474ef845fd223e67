import type { Grant, GrantScope, Ruling } from '@holdpoint/contracts';
import type { Call } from './call';
import { fileFacts } from './files';
import { narrowsApproval } from './terms';

/** What "allow for this task" would cover, or null where it must not be offered. */
export function grantOffer(call: Call, ruling: Ruling): GrantScope | null {
  const waits = ruling.outcome === 'manual' || ruling.outcome === 'review';
  const isOrdinary = ruling.cause === 'rule' || ruling.cause === 'default';
  return waits && isOrdinary && !narrowsApproval(ruling.terms) ? scopeOf(call) : null;
}

/** The caller passes the live grants of the call's own task. */
export function coveringGrant(call: Call, grants: readonly Grant[]): Grant | undefined {
  const own = scopeOf(call);
  if (!own) return undefined;
  let edits: boolean | undefined;
  return grants.find(({ scope }) =>
    scope.type === 'edits'
      ? (edits ??= isOrdinaryEdit(call))
      : scope.tool === own.tool && scope.server === own.server && scope.command === own.command,
  );
}

function scopeOf({ ask, inspection: { shell } }: Call): Extract<GrantScope, { type: 'tool' }> | null {
  if (ask.kind !== 'tool' || shell?.scope === null) return null;
  return { type: 'tool', tool: ask.name, server: ask.server ?? null, command: shell?.scope ?? null };
}

// Leave to edit is not leave to run code, which a Git hook or the agent's own settings would give.
function isOrdinaryEdit(call: Call): boolean {
  const { action, isUnderstood, runsCode } = fileFacts(call);
  return action === 'edit' && isUnderstood && !runsCode;
}
