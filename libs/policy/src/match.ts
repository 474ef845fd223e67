import type { Effect, Risk, Rule, RuleTrace } from '@holdpoint/contracts';
import { type Call, effectsOf, type Target } from './call';
import { conditionsOn, valuesOn } from './condition';
import { matchesGlob } from './glob';
import { NO_TOTALS, type Totals, weigh, type Weighed } from './limits';

export interface NumberedRule {
  /** Counted from 1. */
  number: number;
  rule: Rule;
}

export interface Match {
  /** In order, each rule that is the first to match some of the effects. One that does not read `effect` takes all. */
  matched: (NumberedRule & { effects: Effect[] })[];
  /** The effects that are left to the default. */
  unmatched: Effect[];
  /** The rules that were tried and whose condition could not be evaluated. */
  failed: (NumberedRule & { why: string })[];
  /** The rules with a limit that the call met. One that has no room takes no effect. */
  limited?: (NumberedRule & Weighed)[];
  trace: RuleTrace[];
}

/** The word inside a quoted text does no harm: the condition then says the same of every effect. */
export const READS_EFFECT = /\beffect\b/;

/** Goes on past a failed condition or a spent limit, so that the call cannot slip out from under a later `deny`. */
export function matchRules(
  rules: Rule[],
  call: Call,
  target: Target,
  risk: Risk,
  totals: Totals = NO_TOTALS,
): Match {
  const read = valuesOn(call, target, risk);
  const evaluate = conditionsOn(call, target, risk);
  const match: Match = { matched: [], unmatched: effectsOf(call), failed: [], trace: [] };
  for (const [index, rule] of rules.entries()) {
    const [number, { when }, left] = [index + 1, rule, match.unmatched];
    const why = mismatch(rule, target, call);
    const isForEach = why === null && when !== undefined && READS_EFFECT.test(when);
    const results = isForEach
      ? left.map((effect) => evaluate(when, effect))
      : [why === null && (when === undefined || evaluate(when))];
    const met = left.filter((_, position) => results[isForEach ? position : 0] === true);
    const weighed = met.length > 0 && rule.limit && weigh(number, rule, rule.limit, read, totals);
    if (weighed) (match.limited ??= []).push({ number, rule, ...weighed });
    const isSpent = weighed && !weighed.tally.hasRoom;
    const effects = isSpent ? [] : met;
    const failure = results.find((result) => typeof result === 'object')?.failure;

    if (effects.length > 0) match.matched.push({ number, rule, effects });
    if (failure) {
      match.trace.push({ rule: number, result: 'failed', why: `its condition ${failure}` });
      match.failed.push({ number, rule, why: failure });
    } else if (isSpent) {
      match.trace.push({ rule: number, result: 'limited', why: `its limit ${weighed.words}` });
    } else if (effects.length > 0) {
      const share = effects.length < left.length ? ` of ${effects.length} of the effects` : '';
      match.trace.push({ rule: number, result: 'matched', why: matchedBy(rule) + share });
    } else match.trace.push({ rule: number, result: 'skipped', why: why ?? 'its condition is false' });

    match.unmatched = left.filter((effect) => !effects.includes(effect));
    if (match.unmatched.length === 0) break;
  }
  return match;
}

/** Why the rule's `server` and `tool` do not name the target, or null if they do. */
export function nameMismatch({ server, tool }: Rule, target: Target): string | null {
  if (server !== undefined && (target.server === null || !matchesGlob(server, target.server)))
    return `it is for the MCP server ${server}`;
  if (tool === undefined) return null;
  if (server === undefined && target.server !== null && tool === `${target.server}/${target.tool}`)
    return "it names a workflow's step; an MCP server's name goes in server";
  if (!matchesGlob(tool, target.tool)) return `it is for the tool ${tool}`;
  return server === undefined && target.server !== null
    ? 'it names no server, and this is an MCP tool'
    : null;
}

export function mismatch(
  rule: Rule,
  target: Target,
  { inspection }: Pick<Call, 'inspection'>,
): string | null {
  if (rule.boundary !== undefined && !inspection.boundaries.includes(rule.boundary))
    return `it is for the boundary ${rule.boundary}`;
  return nameMismatch(rule, target);
}

function matchedBy({ server, tool, boundary, when }: Rule): string {
  return [
    server && `the server matches ${server}`,
    tool && `the tool matches ${tool}`,
    boundary && `the call has the boundary ${boundary}`,
    when && 'its condition is true',
  ]
    .filter(Boolean)
    .join(', and ');
}
