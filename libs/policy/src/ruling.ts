import type { Grant, Risk, RuleRuling, RuleTrace, Ruling } from '@holdpoint/contracts';
import { type Call, effectsOf, targetOf, type VersionedPolicy } from './call';
import { withCoordinator } from './coordinator';
import { type Coverage, coverageOf } from './grants';
import { type Charge, NO_TOTALS, type Totals } from './limits';
import { type Match, matchRules, type NumberedRule } from './match';
import { riskOf } from './risk';
import { reasonOf, SAYS, STRICTNESS } from './strictness';
import {
  escalatesToStrangers,
  losesCoordinator,
  narrowsApproval,
  sameDeciders,
  strictestOf,
  termsOf,
  underBoth,
} from './terms';
import { type Tightening, tighteningOf } from './workspace';

interface Facts extends Match {
  call: Call;
  risk: Risk;
  coverage: Coverage;
  hasTool: boolean;
  /** The strictest of what the rules and the default say of its effects. */
  written: Finding;
  terms: Ruling['terms'];
  floor: Tightening['floor'];
}

type Finding = Pick<Ruling, 'outcome' | 'cause' | 'reason'> &
  Partial<Pick<Ruling, 'rule' | 'grant' | 'grantIds' | 'timeout'>>;
type Step = (facts: Facts) => Finding | null;

const deniedByWorkspace: Step = ({ floor }) => (floor?.outcome === 'deny' ? floor : null);

const unknownTool: Step = ({ hasTool }) =>
  hasTool
    ? null
    : {
        outcome: 'deny',
        cause: 'unknown_tool',
        reason: "The tool is not in the agent's tool list.",
        rule: null,
      };

const denied: Step = ({ written }) => (written.outcome === 'deny' ? written : null);

const refusedByAgent: Step = ({ call }) =>
  call.ownCheck === 'deny'
    ? {
        outcome: 'deny',
        cause: 'own_check',
        reason: "One of the agent's own deny rules refuses this.",
        rule: null,
      }
    : null;

const held: Step = ({ risk, call }) => {
  const hold = { outcome: 'manual', timeout: { mode: 'hold' } } as const;
  if (risk.level === 'danger')
    return { ...hold, cause: 'danger', reason: `A person must decide a dangerous call. ${risk.reasons[0]}` };
  return call.safetyHold && { ...hold, cause: 'safety_hold', reason: 'The runner raised a safety hold.' };
};

const delegated: Step = ({ call: { delegation, impacts } }) => {
  if (!delegation || impacts.length === 0) return null;
  const kinds = [...new Set(impacts)].join(', ');
  const reason = `Another agent delegated this, and its word is not authorisation for high-impact work (${kinds}).`;
  return { outcome: 'manual', cause: 'delegation', reason };
};

const conditionFailed: Step = ({ failed: [first] }) => {
  if (!first) return null;
  const reason = `The condition of rule ${first.number} ${first.why}.`;
  return { outcome: 'manual', cause: 'condition_failed', reason, rule: first.number };
};

const askedByWorkspace: Step = ({ floor, written, limited }) => {
  if (!floor || STRICTNESS[floor.outcome] < STRICTNESS[written.outcome]) return null;
  if (floor.outcome !== 'review' || !limited?.length) return floor;
  // A limit does not count what a model approves, so it would never be reached.
  const reason = `${floor.reason} A person decides instead, since rule ${limited[0]!.number} has a limit.`;
  return { ...floor, outcome: 'manual', reason };
};

const spentIn = ({ limited = [] }: Match) => limited.filter(({ tally }) => !tally.hasRoom);

/** Its reason is given with the limits' own words, as that of any other finding is. */
const overLimit: Step = (facts) => {
  const [first] = spentIn(facts);
  return first ? { outcome: 'manual', cause: 'limit', reason: '', rule: first.number } : null;
};

const granted: Step = ({ coverage: { used, uncovered } }) => {
  const [grant] = used;
  if (!grant || uncovered.length > 0) return null;
  const reason = `${grant.by.name} allowed this for the ${grant.project ? 'project' : 'task'}.`;
  return { outcome: 'allow', cause: 'grant', reason, grant, grantIds: used.map(({ id }) => id) };
};

/** The first step with something to say rules. If none has, the policy's own word stands. */
const PRECEDENCE = [
  deniedByWorkspace,
  unknownTool,
  denied,
  refusedByAgent,
  held,
  delegated,
  conditionFailed,
  overLimit,
  askedByWorkspace,
  granted,
];

/** `grants` are the live ones of the call's task, and the live lasting ones of its agent. */
export function ruleOn(
  call: Call,
  policy: VersionedPolicy,
  grants: readonly Grant[],
  totals = NO_TOTALS,
): Ruling {
  return judge(call, policy, grants, totals).ruling;
}

/** The ruling on a call that no grant covers, with each rule that was tried. */
export function explain(
  call: Call,
  policy: VersionedPolicy,
  totals = NO_TOTALS,
): { ruling: Ruling; trace: RuleTrace[] } {
  return judge(call, policy, [], totals);
}

/** Each total that a ruling on the call may ask for: those that it meets when none has room. */
export function chargesOf(call: Call, policy: VersionedPolicy): Charge[] {
  const charges: Charge[] = [];
  if (!policy[partFor(call)].rules.some(({ limit }) => limit)) return charges;
  judge(call, policy, [], (charge) => {
    charges.push(charge);
    return NO_TOTALS(charge);
  });
  return charges;
}

/** Whether an open gate must be withdrawn: what happens to it has changed, or who must approve it. */
export function rulingChanged(before: Ruling, after: Ruling): boolean {
  return (
    before.outcome !== after.outcome ||
    !sameDeciders(before.terms, after.terms) ||
    escalatesToStrangers(before.terms, after.terms) ||
    losesCoordinator(before.terms, after.terms) ||
    (after.cause === 'danger' && before.cause !== 'danger')
  );
}

function judge(call: Call, policy: VersionedPolicy, grants: readonly Grant[], totals: Totals) {
  const name = partFor(call);
  const risk = riskOf(call.inspection, policy);
  const target = targetOf(call.ask);
  const hasTool = isListed(call, policy);
  const match: Match =
    target && hasTool
      ? matchRules(policy[name].rules, call, target, risk, totals)
      : { matched: [], unmatched: effectsOf(call), failed: [], trace: [] };
  const fallback = policy[name].default;
  const deciding = decidingRule(match, fallback);
  const asking = match.matched.filter((each) => each.rule.ruling !== 'allow' || each === deciding);
  const { floor, noted, ...above } = tighteningOf(call, policy);
  const own = strictestOf([...match.failed, ...spentIn(match), ...asking].map(({ rule }) => rule));
  const governing = above.rules.length > 0 ? underBoth(above.rules, own) : own;
  const written = target ? writtenRuling(deciding, fallback) : OTHER_KIND;
  const terms = termsOf(governing);
  const mayUseGrants = written.outcome !== 'deny' && !narrowsApproval(terms) && !floor;
  const coverage = coverageOf(call, match, fallback, mayUseGrants ? grants : []);
  const facts: Facts = { call, risk, coverage, hasTool, written, terms, floor, ...match };

  const first = PRECEDENCE.reduce<Finding | null>((first, step) => first ?? step(facts), null) ?? written;
  // A workspace's review must not put a model in the place of the person whom the agent itself would ask.
  const passes = first.outcome === 'allow' || (first.cause === 'workspace' && first.outcome === 'review');
  const found = passes && call.ownCheck === 'ask' ? ASKED_BY_AGENT : withLimits(first, match);
  const finding = found.outcome === 'manual' && cannotWait(call) ? unattended(found) : found;
  const waits = finding.outcome === 'manual' || finding.outcome === 'review';
  const ruling: Ruling = {
    policy: name,
    policyVersion: policy.version,
    rule: deciding?.number ?? null,
    ...(noted && { workspace: noted }),
    grant: null,
    timeout: (waits && governing?.timeout) || null,
    terms: waits ? terms : termsOf(),
    ...(call.ask.kind === 'tool' && { uncovered: coverage.uncovered }),
    ...(match.limited && { limits: match.limited.map(({ tally }) => tally) }),
    ...finding,
  };
  return { ruling: withCoordinator(ruling, call, match, fallback), trace: [...above.trace, ...match.trace] };
}

/** Says what stopped the call at a limit, or how much of one it took. */
function withLimits(finding: Finding, match: Match): Finding {
  const said = (limited: Match['limited'] = []) =>
    limited.map(({ number, words }) => `The limit of rule ${number} ${words}.`);
  const spent = spentIn(match);
  const sentences =
    finding.outcome === 'allow'
      ? [finding.reason, ...said(match.limited)]
      : [
          ...said(spent),
          spent.length > 0 ? finding.reason.replace(/^No rule/, 'No other rule') : finding.reason,
        ];
  return { ...finding, reason: sentences.join(' ').trim() };
}

const partFor = ({ task }: Call) => (task.unattended ? 'unattended' : 'interactive');

function isListed({ ask }: Call, { tools }: VersionedPolicy): boolean {
  if (ask.kind !== 'tool' || tools === 'all') return true;
  return tools.includes(ask.server === undefined ? ask.name : `${ask.server}/${ask.name}`);
}

const OTHER_KIND: Finding = {
  outcome: 'manual',
  cause: 'kind',
  reason: 'A person answers this kind of ask.',
};

/** Neither a rule nor a grant answers the agent's own prompt, which has no deadline. */
const ASKED_BY_AGENT: Finding = {
  outcome: 'manual',
  cause: 'own_check',
  reason: "Policy allows this, but the agent's own permissions ask a person.",
  rule: null,
  timeout: { mode: 'hold' },
};

/** The strictest rule that matched, the last among equals. Undefined where the default is stricter still. */
function decidingRule({ matched, unmatched }: Match, fallback: RuleRuling): NumberedRule | undefined {
  const strictest = matched.toSorted((a, b) => STRICTNESS[a.rule.ruling] - STRICTNESS[b.rule.ruling]).at(-1);
  const least = unmatched.length > 0 ? STRICTNESS[fallback] : 0;
  return strictest && STRICTNESS[strictest.rule.ruling] >= least ? strictest : undefined;
}

function writtenRuling(matched: NumberedRule | undefined, fallback: RuleRuling): Finding {
  if (!matched)
    return {
      outcome: fallback,
      cause: 'default',
      reason: `No rule matches, and the default ${SAYS[fallback]}.`,
    };
  return {
    outcome: matched.rule.ruling,
    cause: 'rule',
    reason: reasonOf(`Rule ${matched.number}`, matched.rule),
  };
}

const cannotWait = ({ task, safetyHold }: Call) => task.unattended && !safetyHold;

function unattended(finding: Finding): Finding {
  const reason = `This needs a person, and the task is unattended. ${finding.reason}`;
  return { ...finding, outcome: 'deny', cause: 'unattended', reason, timeout: null };
}
