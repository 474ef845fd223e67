import type { Risk, Rule, RuleTrace } from '@holdpoint/contracts';
import type { Call, Target } from './call';
import { conditionsOn } from './condition';
import { matchesGlob } from './glob';

export interface NumberedRule {
  /** Counted from 1. */
  number: number;
  rule: Rule;
}

export interface Match {
  /** The first rule that matches for certain. */
  matched: NumberedRule | null;
  /** The rules before it whose condition could not be evaluated. */
  failed: (NumberedRule & { why: string })[];
  trace: RuleTrace[];
}

/** Goes on past a failed condition, so that a malformed call cannot slip out from under a later `deny`. */
export function matchRules(rules: Rule[], call: Call, target: Target, risk: Risk): Match {
  const evaluate = conditionsOn(call, target, risk);
  const match: Match = { matched: null, failed: [], trace: [] };
  for (const [index, rule] of rules.entries()) {
    const number = index + 1;
    const why = mismatch(rule, target, call);
    const holds = why === null && (rule.when === undefined || evaluate(rule.when));
    if (holds === true) {
      match.trace.push({ rule: number, result: 'matched', why: matchedBy(rule) });
      return { ...match, matched: { number, rule } };
    }
    if (holds === false) {
      match.trace.push({ rule: number, result: 'skipped', why: why ?? 'its condition is false' });
    } else {
      match.trace.push({ rule: number, result: 'failed', why: `its condition ${holds.failure}` });
      match.failed.push({ number, rule, why: holds.failure });
    }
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

function mismatch(rule: Rule, target: Target, { inspection }: Call): string | null {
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
