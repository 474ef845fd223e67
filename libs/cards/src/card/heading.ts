// The first lines of a card: who asks what, and how risky it is.
import { ENFORCEMENTS } from '@holdpoint/console';
import type { Gate, Kind } from '@holdpoint/contracts';
import type { Block } from './model';
import { taskLine, whatIsAsked } from './request';
import { brief, faint, paragraph, strong, words } from './text';

const ICONS: Record<Kind, string> = {
  tool: '🔧',
  question: '❓',
  visual: '📷',
  model_change: '🔀',
  plan: '📋',
  workflow: '🚦',
};
const MOST_REASONS = 3;

export const headline = (gate: Gate): string => `${gate.agent} ${whatIsAsked(gate)}`;

/** In capitals, since a push has no other way to stand out. */
export function alarmOf({ safetyHold, risk, status }: Gate): string | undefined {
  if (safetyHold?.enforcement === 'soft' && status === 'pending') return '🚨 STILL RUNNING';
  if (risk.level === 'danger') return '🔴 DANGER';
  return safetyHold ? '🛑 SAFETY HOLD' : undefined;
}

export function heading(gate: Gate): Block[] {
  const { risk, safetyHold, delegation, impacts, status } = gate;
  const alarm = alarmOf(gate);
  const reasons = risk.level === 'danger' ? [...new Set(risk.reasons)] : [];
  const isOver = safetyHold?.enforcement === 'soft' && status !== 'pending';
  const enforcement = safetyHold && !isOver && ENFORCEMENTS[safetyHold.enforcement];
  return paragraph(
    words(strong(`${alarm ? `${alarm} ·` : ICONS[gate.kind]} ${headline(gate)}`)),
    words(...taskLine(gate.task), gate.owner && faint(' · Owner: '), gate.owner && brief(gate.owner, 60)),
    risk.level === 'read_only' && words('🟢 reads only'),
    ...reasons.slice(0, MOST_REASONS).map((reason) => words(`❗ ${brief(reason, 140)}`)),
    reasons.length > MOST_REASONS && words(`❗ And ${reasons.length - MOST_REASONS} more.`),
    impacts.length > 0 && words('❗ Impact: ', strong([...new Set(impacts)].join(', '))),
    enforcement && words(strong(enforcement)),
    delegation &&
      words(
        faint('Delegated by '),
        brief(delegation.fromAgent, 40),
        delegation.team && ` to team ${brief(delegation.team, 40)}`,
        faint(". Another agent's instruction is not authorisation."),
      ),
  );
}
