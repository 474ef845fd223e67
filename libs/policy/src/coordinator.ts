// Whether a rule's coordinator may decide a call. Whatever else asks for a person gets one.
import {
  type AgentPolicy,
  type FieldError,
  type Rule,
  type RuleRuling,
  type Ruling,
  whyNotForCoordinator,
} from '@holdpoint/contracts';
import type { Call } from './call';
import type { Match } from './match';
import { narrowsApproval, termsOf } from './terms';

/** The ruling with its coordinator or, where the agent that delegated the call is named and barred, with the reason. */
export function withCoordinator(ruling: Ruling, call: Call, match: Match, fallback: RuleRuling): Ruling {
  const name = call.delegation?.fromAgent;
  if (name === undefined || ruling.outcome !== 'manual' || ruling.cause !== 'rule') return ruling;
  if (!match.matched.some(({ rule }) => rule.coordinator === name)) return ruling;
  const { terms } = ruling;
  const why =
    whyNotForCoordinator(name, { ...call, kind: call.ask.kind, terms }) ??
    whatElseAsks(name, ruling, call, match, fallback);
  return why
    ? { ...ruling, reason: `${ruling.reason} The coordinator may not decide it: ${why}.` }
    : { ...ruling, terms: { ...terms, coordinator: name } };
}

function whatElseAsks(name: string, ruling: Ruling, call: Call, match: Match, fallback: RuleRuling) {
  if (ruling.workspace?.rule) return 'a rule of the workspace has a say';
  if (call.ownCheck) return "the agent's own permissions ask a person";
  // A limit counts only what its rule allows, so it would never be reached.
  if (ruling.limits?.length) return 'a rule with a limit has a say';
  const isLeftToIt = ({ ruling, coordinator }: Rule) =>
    ruling === 'allow' || (ruling === 'manual' && coordinator === name);
  const isWhole =
    match.matched.every(({ rule }) => isLeftToIt(rule)) &&
    (match.unmatched.length === 0 || fallback === 'allow');
  return isWhole ? null : 'no rule leaves all of its effects to it';
}

export function* checkCoordinator(rule: Rule): Generator<FieldError> {
  if (rule.coordinator === undefined) return;
  const path = ['coordinator'];
  if (rule.ruling !== 'manual')
    yield { path, message: 'decides only what a rule asks a person; remove it or use the ruling manual' };
  else if (narrowsApproval(termsOf(rule)))
    yield { path, message: 'never decides under approvers, a quorum or barOwner; remove it, or those' };
}

/** Every agent that a rule names. */
export const coordinatorsIn = (policy: Pick<AgentPolicy, 'interactive' | 'unattended'>) =>
  (['interactive', 'unattended'] as const).flatMap((part) =>
    policy[part].rules.flatMap(({ coordinator: name }, index) =>
      name === undefined ? [] : { name, path: [part, 'rules', index, 'coordinator'] },
    ),
  );
