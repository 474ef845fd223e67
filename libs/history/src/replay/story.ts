import {
  askLines,
  eventLines,
  faint,
  field,
  grantGiven,
  idOf,
  type Line,
  line,
  moment,
  nameOf,
  standing,
  strong,
  taskName,
  uncoveredOf,
  warning,
} from '@holdpoint/console';
import { isGateEvent, type LoggedEvent } from '@holdpoint/contracts';
import { evolveGate, type GateState } from '@holdpoint/gate';

export function gateAfter(events: readonly LoggedEvent[]): GateState | undefined {
  return events.filter(isGateEvent).reduce<GateState | undefined>(evolveGate, undefined);
}

/** What one gate asked for and all that happened to it, in plain words. */
export function storyLines(events: readonly LoggedEvent[]): Line[] {
  const gate = gateAfter(events);
  const days = events.map(({ time }) => time.slice(0, 10));
  const timeline = events.flatMap((event, index) => [
    ...(days[index] === days[index - 1] ? [] : [strong(days[index]!)]),
    ...(event.type === 'holdpoint.content.erased.v1' ? erasureLines(event) : eventLines(event)),
  ]);
  return gate ? [...gateLines(gate), [], ...timeline] : timeline;
}

function gateLines(gate: GateState): Line[] {
  const { claim, ruling } = gate;
  const above = ruling.workspace
    ? `, under version ${ruling.workspace.version} of the workspace's rules`
    : '';
  return [
    ...field('Gate', gate.id),
    ...field('Asked by', line(`agent ${gate.agent}, in task `, idOf(gate.task), ' ', taskName(gate.task))),
    ...field('Owner', gate.owner),
    ...askLines(gate.ask),
    ...field('Not covered', uncoveredOf(gate)),
    ...field('Labels', ...Object.entries(gate.labels).map((pair) => pair.join('='))),
    ...field('Risk', gate.risk.level.replace('_', ' '), ...gate.risk.reasons),
    ...field('Policy', line(ruling.reason, faint(` (version ${ruling.policyVersion}${above})`))),
    ...field('Standing', line(standing(gate), gate.decision && faint(` (${moment(gate.decision.at)})`))),
    ...field('Grant', grantGiven(gate)),
    ...field('Outcome', claim && (claim.outcome?.result ?? warning('claimed, outcome unknown'))),
  ];
}

const erasureLines = ({ time, subject, data }: LoggedEvent<'holdpoint.content.erased.v1'>) => [
  line(
    faint(`${time.slice(11, 19)}Z `),
    'gate ',
    idOf({ id: subject }),
    ' ',
    warning('erased'),
    ` by ${nameOf(data.by)} via ${data.via}: `,
    data.reason,
  ),
];
