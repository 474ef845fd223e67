import {
  type Effect,
  type Grant,
  type GrantScope,
  isProjectEdit,
  type RuleRuling,
  type Ruling,
} from '@holdpoint/contracts';
import type { Call } from './call';
import { fileFacts } from './files';
import type { Match } from './match';
import { narrowsApproval } from './terms';

export interface Coverage {
  used: Grant[];
  uncovered: Effect[];
}

/** A grant for exactly what the ruling left uncovered, or null where none must be offered. */
export function grantOffer(call: Call, ruling: Ruling): GrantScope | null {
  const { ask, inspection } = call;
  const { outcome, cause, terms, uncovered: effects = [] } = ruling;
  const waits = outcome === 'manual' || outcome === 'review';
  const isOrdinary = (cause === 'rule' || cause === 'default') && !narrowsApproval(terms);
  if (ask.kind !== 'tool' || !waits || !isOrdinary || ruling.workspace?.rule) return null;
  if (effects.length === 0 || !effects.every((effect) => isGrantable(effect, call))) return null;
  return {
    type: 'tool',
    tool: ask.name,
    server: ask.server ?? null,
    command: inspection.shell?.scope ?? null,
    effects,
    // It would give way to the rule that asks.
    lasting: cause === 'default' && !!inspection.project && effects.every((effect) => mayLast(effect, call)),
  };
}

/** Finds a grant for each effect that policy does not allow. */
export function coverageOf(
  call: Call,
  match: Match,
  fallback: RuleRuling,
  grants: readonly Grant[],
): Coverage {
  const ruled = match.matched.flatMap(({ rule, effects }) => (rule.ruling === 'allow' ? [] : effects));
  const used = new Set<Grant>();
  const uncovered = [...ruled, ...(fallback === 'allow' ? [] : match.unmatched)].filter((effect) => {
    const applies = ({ project }: Grant) =>
      project === undefined ||
      (project === call.inspection.project && !ruled.includes(effect) && mayLast(effect, call));
    const grant =
      isGrantable(effect, call) && grants.find((each) => applies(each) && covers(each.scope, effect, call));
    if (grant) used.add(grant);
    return !grant;
  });
  return { used: [...used], uncovered };
}

/** A danger family that policy switches off is not thereby inside a grant's words. */
const isGrantable = ({ grantable }: Effect, { inspection }: Call) =>
  grantable !== 'never' && !(inspection.shell && inspection.findings.length > 0);

/** A person who asked to see each edit of this task means it, whatever was allowed before. */
const mayLast = (effect: Effect, { task }: Call) =>
  effect.grantable === 'project' && !(task.mode === 'ask_edits' && isProjectEdit(effect));

function covers(scope: GrantScope, effect: Effect, call: Call): boolean {
  if (scope.type === 'edits') return isProjectEdit(effect) && fileFacts(call).action === 'edit';
  if (scope.effects) return scope.effects.some((granted) => includes(granted, effect));

  // 0.1.0 kept only a name, which says nothing of the host, branch, package or folder that the person saw.
  const { ask, inspection } = call;
  const isSameCall =
    ask.kind === 'tool' &&
    scope.tool === ask.name &&
    scope.server === (ask.server ?? null) &&
    (inspection.shell ? scope.command !== null && scope.command === inspection.shell.scope : !scope.command);
  const staysHere = effect.place === 'project' || effect.place === 'agent' || effect.detail === 'tool';
  return isSameCall && staysHere && effect.detail !== 'add';
}

function includes(granted: Effect, { kind, place, target, detail }: Effect): boolean {
  if (granted.kind !== kind || granted.place !== place || granted.detail !== detail) return false;
  const isFolder = place === 'outside' && kind !== 'run' && granted.target !== '';
  return granted.target === target || (isFolder && target.startsWith(`${granted.target}/`));
}
