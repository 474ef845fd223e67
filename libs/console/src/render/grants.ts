// What is not allowed yet, and what a grant allows. Every surface takes its words from here.
import type { Effect, Gate, GrantScope } from '@holdpoint/contracts';
import { describeEffect, describeEffects } from '@holdpoint/contracts/effect-words';
import { code, faint, type Line, line } from '../text/line';

export const UNTIL_IT_LAPSES = 'until it is revoked or goes unused for 30 days';

export function scopeOf(scope: GrantScope): Line {
  if (scope.type === 'edits') return line('file edits in this project');
  // Each effect is allowed by itself, and not only together with the others.
  if (scope.effects)
    return line(`any call that ${[...new Set(scope.effects.map(describeEffect))].join('; or ')}`);
  const tool = scope.server ? `${scope.server}/${scope.tool}` : scope.tool;
  return scope.command
    ? line(code(scope.command), ` with any arguments, in ${tool}`)
    : line('every call of ', code(tool));
}

/** For someone who writes a rule: its words, and the fields that a condition reads. */
export function effectLine(effect: Effect): Line {
  const fields = (['kind', 'place', 'target', 'detail'] as const).filter((name) => effect[name]);
  return line(
    describeEffect(effect),
    faint(` (${fields.map((name) => `${name}: ${effect[name]}`).join(', ')})`),
  );
}

/** What the call does that neither policy nor a grant allowed. It quotes the call, and is not escaped yet. */
export const uncoveredOf = ({ ruling }: { ruling: { uncovered?: Effect[] } }): string =>
  describeEffects(ruling.uncovered ?? []);

/** The project for which this reader may give the grant that is on offer. */
export function lastingOffer({ grantOffer, barred, project }: Gate): string | undefined {
  return grantOffer?.type === 'tool' && grantOffer.lasting && !barred?.lasting ? project : undefined;
}

export const everyTaskIn = (agent: string, project = 'its project'): Line =>
  line(`for every task of agent ${agent} in `, code(project));

/** How far the grant that came with the decision reaches, and what it allows. */
export function grantGiven({ decision, grantOffer, agent, project }: Gate): Line | null {
  if (!decision?.grant || !grantOffer) return null;
  const reach = decision.lasting ? everyTaskIn(agent, project) : 'for the rest of this task';
  return line(reach, ': ', scopeOf(grantOffer));
}
