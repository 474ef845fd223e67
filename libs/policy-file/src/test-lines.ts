import {
  bad,
  faint,
  field,
  fieldOf,
  good,
  type Line,
  line,
  scopeOf,
  uncoveredOf,
  effectLine,
  warning,
} from '@holdpoint/console';
import type { ApprovalTerms, PolicyTest } from '@holdpoint/contracts';

const OUTCOMES = {
  allow: line(good('allow'), ' (approved at once)'),
  deny: line(bad('deny'), ' (rejected at once)'),
  manual: line(warning('manual'), ' (a person decides)'),
  review: line(warning('review'), ' (a model first)'),
};
const RESULTS = { matched: good, skipped: faint, failed: bad, limited: warning };

/** What a policy would rule on a call, and why. */
export function testLines(
  { ruling, risk, effects = [], grantOffer, trace }: PolicyTest,
  draftName: string | undefined,
): Line[] {
  const { timeout } = ruling;
  const reach = grantOffer?.type === 'tool' && grantOffer.lasting ? 'task or the project' : 'task';
  return [
    ...field('Ruling', OUTCOMES[ruling.outcome]),
    ...field('Why', ruling.reason),
    ...field(
      'Policy',
      `${ruling.policy}, ${draftName ? `from ${draftName}` : `version ${ruling.policyVersion}`}`,
    ),
    ...field('Effects', ...effects.map(effectLine)),
    ...field('Not covered', uncoveredOf({ ruling })),
    ...field('Risk', risk.level, ...risk.reasons),
    ...field('Approval', ...describeTerms(ruling.terms)),
    ...field(
      'Timeout',
      timeout && (timeout.mode === 'hold' ? 'none: it holds' : `expires in ${timeout.seconds} s`),
    ),
    ...field('Grant', grantOffer && line(`on offer for the ${reach}: `, scopeOf(grantOffer))),
    ...fieldOf(
      'Rules',
      trace.map(({ rule, workspace, result, why }) =>
        line(workspace && 'workspace ', `${rule} `, RESULTS[result](result), `: ${why}`),
      ),
    ),
  ];
}

function describeTerms(terms: ApprovalTerms) {
  const { approvers, quorum, barOwner, coordinator, remindAfterSeconds, escalate } = terms;
  return [
    approvers && `by ${approvers.join(', ')}`,
    coordinator && `by any approver, or the coordinator ${coordinator}`,
    quorum > 1 && `needs ${quorum} different people`,
    barOwner && "not by the task's owner",
    remindAfterSeconds !== null && `a reminder after ${remindAfterSeconds} s`,
    escalate && `also by ${escalate.to.join(', ')} after ${escalate.afterSeconds} s`,
  ];
}
