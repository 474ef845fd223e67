import {
  amount,
  askSummary,
  bad,
  faint,
  idOf,
  type Line,
  line,
  moment,
  numeral,
  type Result,
  standing,
  strong,
  table,
  warning,
} from '@holdpoint/console';
import type { RuleRuling, Ruling } from '@holdpoint/contracts';
import { changePolicy, checkPolicy, ruleOn, rulesIn, rulingChanged } from '@holdpoint/policy';
import type { Draft } from '@holdpoint/policy-file';
import type { Log } from '../log';
import { DraftLimits } from './draft-limits';
import { type CallFilter, newestPolicy, noGaps, notesOn, type PastCall, pastCalls } from './past-calls';

const OUTCOMES: Record<RuleRuling, string> = {
  allow: 'allowed at once',
  review: 'sent to a model',
  manual: 'sent to a person',
  deny: 'denied at once',
};

type Change = PastCall & { ruling: Ruling; overrulesPerson: boolean };

/** What a draft would have done to an agent's past calls. `limit` is how many of the changed ones to list. */
export async function simulate(
  log: Log,
  draft: Draft,
  options: CallFilter & { limit: number },
): Promise<Result> {
  const { agent, limit } = options;
  const saved = await newestPolicy(log, agent);
  const workspace = draft.rules
    ? { version: (saved.workspace?.version ?? 0) + 1, rules: draft.rules }
    : saved.workspace;
  const policy = { ...changePolicy(saved, draft.change), version: saved.version + 1, workspace };
  const errors = checkPolicy(policy);
  if (errors.length > 0) throw draft.locate(errors);

  const none = () => ({ allow: 0, review: 0, manual: 0, deny: 0 });
  const totals = {
    calls: 0,
    changed: 0,
    masked: 0,
    ...noGaps(),
    rejectedButAllowed: 0,
    was: none(),
    wouldBe: none(),
  };
  let changes: Change[] = [];
  // A limit makes each ruling depend on those before it.
  const limits = rulesIn(policy).some(({ rule }) => rule.limit) ? new DraftLimits(policy) : undefined;
  const ruled = new WeakMap<PastCall, Ruling>();
  const whenAsked = limits && ((past: PastCall) => void ruled.set(past, limits.ruleOn(past)));
  for await (const past of pastCalls(log, options, totals, whenAsked)) {
    const { decision } = past.gate;
    const was = past.gate.internal.ruling;
    if (was.cause === 'kind') continue;
    // Only the grants that the call did have: under the draft, people might have given others or none.
    const ruling = ruled.get(past) ?? ruleOn(past.call, policy, past.grants);
    totals.calls++;
    totals.was[was.outcome]++;
    totals.wouldBe[ruling.outcome]++;
    if (past.isMasked) totals.masked++;
    if (!rulingChanged(was, ruling)) continue;
    totals.changed++;
    const overrulesPerson =
      ruling.outcome === 'allow' && decision?.verdict === 'reject' && decision.by.type === 'person';
    if (overrulesPerson) totals.rejectedButAllowed++;
    if (changes.push({ ...past, ruling, overrulesPerson }) > 2 * limit) changes = mostTelling(changes, limit);
  }
  changes = mostTelling(changes, limit);

  const items = changes.map(({ gate, ruling, isMasked }) => {
    const { id, requestedAt, ask, status, decision } = gate;
    return {
      id,
      requestedAt,
      ask,
      status,
      decision,
      was: gate.internal.ruling,
      wouldBe: ruling,
      masked: isMasked,
    };
  });
  const rows = Object.entries(OUTCOMES).map(([outcome, words]) => [
    words,
    numeral(totals.was[outcome as RuleRuling]),
    numeral(totals.wouldBe[outcome as RuleRuling]),
  ]);
  const lines = [
    line(
      strong(
        `${draft.name} would have ruled otherwise on ${numeral(totals.changed)} of ${amount(totals.calls, 'call')}`,
      ),
      ` of agent ${agent}`,
    ),
    totals.rejectedButAllowed > 0 &&
      bad(`It would have allowed ${amount(totals.rejectedButAllowed, 'call')} that a person rejected.`),
    totals.masked > 0 &&
      warning(
        `Judged on masked text, where a condition may rule otherwise on the real call: ${amount(totals.masked, 'call')}.`,
      ),
    [],
    ...table(['', 'WAS', 'WOULD BE'], rows),
    ...changeLines(changes, totals.changed),
  ].filter((each) => each !== false);
  return {
    data: { ...totals, changes: items },
    lines: [
      ...(totals.calls > 0 ? lines : [faint(`Agent ${agent} has made no calls to try it on.`)]),
      ...notesOn(totals).map((note) => warning(note)),
    ],
  };
}

/** First what a person rejected and the draft would allow, then the newest. */
const mostTelling = (changes: Change[], limit: number) =>
  changes
    .toSorted(
      (one, other) =>
        +other.overrulesPerson - +one.overrulesPerson ||
        other.gate.requestedAt.localeCompare(one.gate.requestedAt),
    )
    .slice(0, limit);

function causeOf({ cause, rule, workspace }: Ruling): string {
  if (cause === 'workspace') return `workspace rule ${workspace?.rule}`;
  return cause === 'rule' ? `rule ${rule}` : cause.replace('_', ' ');
}

function changeLines(changes: Change[], total: number): Line[] {
  if (total === 0) return [];
  const rows = changes.map(({ gate, ruling, isMasked }) => [
    idOf(gate),
    moment(gate.requestedAt).slice(0, 10),
    standing(gate),
    line(ruling.outcome, faint(` (${causeOf(ruling)})`)),
    line(isMasked && warning('(masked) '), askSummary(gate.ask)),
  ]);
  const rest = total - changes.length;
  return [
    [],
    ...table(['GATE', 'DAY', 'WAS', 'WOULD BE', 'ASK'], rows),
    ...(rest > 0 ? [faint(`And ${numeral(rest)} more. Raise --limit to see them.`)] : []),
  ];
}
