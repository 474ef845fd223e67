import type { AskOf, Grant, GrantScope, Ruling } from '@holdpoint/contracts';
import type { Call } from './call';
import { fileFacts } from './files';
import { narrowsApproval } from './terms';

const PROGRAM_ARGUMENT = /^(?:commands?|cmd|command_?line|script|code)$/i;
const INTERPRETER =
  /^(?:i?python\d?|javascript|powershell|pwsh|bash|shell|terminal|exec|eval|repl)$|(?:_repl|interpreter)$/i;

/** What "allow for this task" would cover, or null where it must not be offered. */
export function grantOffer(call: Call, ruling: Ruling): GrantScope | null {
  const waits = ruling.outcome === 'manual' || ruling.outcome === 'review';
  const isOrdinary = ruling.cause === 'rule' || ruling.cause === 'default';
  return waits && isOrdinary && !narrowsApproval(ruling.terms) ? scopeOf(call) : null;
}

/** The caller passes the live grants of the call's own task. */
export function coveringGrant(call: Call, grants: readonly Grant[]): Grant | undefined {
  const own = grants.length > 0 && scopeOf(call);
  if (!own) return undefined;
  let edits: boolean | undefined;
  return grants.find(({ scope }) =>
    scope.type === 'edits'
      ? (edits ??= isOrdinaryEdit(call))
      : scope.tool === own.tool && scope.server === own.server && scope.command === own.command,
  );
}

function scopeOf(call: Call): Extract<GrantScope, { type: 'tool' }> | null {
  const {
    ask,
    inspection: { shell },
  } = call;
  if (ask.kind !== 'tool' || (shell ? shell.scope === null : mayRunAnything(call, ask))) return null;
  return { type: 'tool', tool: ask.name, server: ask.server ?? null, command: shell?.scope ?? null };
}

/** Only a built-in shell's text is parsed, so a grant for any other tool that runs some would cover all that it can run. */
function mayRunAnything(call: Call, { name, args }: AskOf<'tool'>): boolean {
  const { action, runsCode } = fileFacts(call);
  if (action !== 'none') return action === 'edit' && runsCode;
  return (
    INTERPRETER.test(name) ||
    Object.keys(args).some((key) => PROGRAM_ARGUMENT.test(key) && args[key] !== null)
  );
}

// Leave to edit is not leave to run code, which a Git hook or the agent's own settings would give.
function isOrdinaryEdit(call: Call): boolean {
  const { action, isUnderstood, runsCode } = fileFacts(call);
  return action === 'edit' && isUnderstood && !runsCode;
}
