import type { Gate, GateStatus, SafetyHold } from '@holdpoint/contracts';
import { styled } from '../text/escape';
import { BAR, field, fieldOf, indented, quoted } from '../text/layout';
import { bad, faint, good, idOf, joined, type Line, line, strong, warning } from '../text/line';
import { askLines } from './ask';
import { endingLines, waitingLines } from './fate';
import { uncoveredOf } from './grants';
import { revisionWords } from './offer';
import { textField } from './value';
import { ago } from './words';

const STATUS_STYLES: Record<GateStatus, (text: string) => Line> = {
  pending: warning,
  approved: good,
  claimed: good,
  rejected: bad,
  expired: faint,
  withdrawn: faint,
};
const RECORD_ONLY = 'Deciding only records the verdict.';
export const ENFORCEMENTS: Record<SafetyHold['enforcement'], string | null> = {
  paused: null,
  stopped: `The run was stopped and cannot resume; restart the task. ${RECORD_ONLY}`,
  unknown: `The runner cannot confirm the pause, so the run is treated as stopped. ${RECORD_ONLY}`,
  not_enforced: `The run was NOT stopped; stop the task if it must end. ${RECORD_ONLY}`,
  soft: 'The run is still going. Allowing it dismisses this hold; denying it stops the task.',
};

const reported = (name: string, source: string, text: string | null): Line[] =>
  text ? fieldOf(name, [faint(source), ...quoted(text)]) : [];

/** One gate, whole: nothing is cut. */
export function gateLines(gate: Gate, now: Date): Line[] {
  const { task, intent, labels } = gate;
  const isPending = gate.status === 'pending';
  const heading = joined(
    [
      line(strong('Gate '), styled('id', gate.id)),
      gate.kind.replace('_', ' '),
      STATUS_STYLES[gate.status](gate.status),
      gate.stuck && bad('STUCK'),
      isPending && gate.safetyHold?.enforcement === 'soft' && bad('STILL RUNNING'),
    ],
    faint(' · '),
  );
  const body = [
    ...field('Task', line(idOf(task), ` of agent ${gate.agent}, asked `, ago(gate.requestedAt, now))),
    ...fieldOf('', [line([BAR], task.title ? line(task.title, faint(` (${task.key})`)) : task.key)]),
    ...textField('Owner', gate.owner),
    ...safetyLines(gate),
    ...reported('Intent', "in the agent's own words:", intent),
    ...reported('Request', "of the agent's user, as the agent reports it:", gate.userRequest),
    ...delegationLines(gate),
    ...askLines(gate.ask),
    ...field('Revises', revisionWords(gate)),
    ...field('Not covered', uncoveredOf(gate)),
    ...riskLines(gate),
    ...fieldOf(
      'Labels',
      Object.entries(labels).map(([name, value]) => line([BAR], faint(`${name}=`), value)),
    ),
    ...rulingLines(gate),
    ...(isPending ? waitingLines(gate, now) : endingLines(gate, now)),
  ];
  return [heading, ...indented(body)];
}

function safetyLines({ safetyHold }: Gate): Line[] {
  if (!safetyHold) return [];
  const effect = ENFORCEMENTS[safetyHold.enforcement];
  return [...textField('Safety hold', safetyHold.reason, 'warning'), ...field('', effect && bad(effect))];
}

function delegationLines({ delegation }: Gate): Line[] {
  if (!delegation) return [];
  const { fromAgent, fromTask, team } = delegation;
  return fieldOf('Delegated', [
    line([BAR], `from agent ${fromAgent}`, fromTask && `, task ${fromTask}`, team && `, to team ${team}`),
    faint("Another agent's instruction is not authorisation."),
  ]);
}

export const reasonsOf = ({ reasons, findings }: Gate['risk']): string[] => [
  ...new Set([...reasons, ...findings.map(({ reason }) => reason)]),
];

function riskLines({ risk, boundaries, impacts }: Gate): Line[] {
  const level =
    risk.level === 'danger' ? [bad('DANGER')] : risk.level === 'read_only' ? [good('reads only')] : [];
  const reasons = reasonsOf(risk).flatMap((reason) => [
    line(reason),
    ...risk.findings.flatMap((found) =>
      found.reason === reason && found.excerpt ? quoted(found.excerpt, 'bad') : [],
    ),
  ]);
  return [
    ...fieldOf('Risk', [...level, ...reasons]),
    ...field('Impact', impacts.length > 0 && warning(impacts.join(', '))),
    ...field('Boundaries', boundaries.join(', ')),
  ];
}

function rulingLines({ ruling, review }: Gate): Line[] {
  const source = `${ruling.policy} policy, version ${ruling.policyVersion}${ruling.rule ? `, rule ${ruling.rule}` : ''}`;
  const ruled = [
    line(`${ruling.outcome}: ${ruling.reason} `, faint(`(${source})`)),
    !!ruling.workspace?.rule &&
      faint(
        `under rule ${ruling.workspace.rule} of the workspace's rules, version ${ruling.workspace.version}`,
      ),
    ruling.grant &&
      `under the grant that ${ruling.grant.by.name} gave${ruling.grant.project ? ' for the project' : ''}`,
  ];
  const reviewed =
    review &&
    line(
      review.verdict === 'none'
        ? 'no verdict from a model'
        : `${review.model ?? 'the model'} said ${review.verdict}`,
      review.usage && faint(` (${review.usage.inputTokens} tokens in, ${review.usage.outputTokens} out)`),
    );
  return [
    ...(ruling.cause === 'kind' ? [] : field('Ruling', ...ruled)),
    ...field('Review', reviewed),
    ...textField('', review?.reason),
  ];
}
