// Delegated work, as its source task and the delegate's own show it.
import type { DelegationReceipt, Gate } from '@holdpoint/contracts';
import { cut, indented } from '../text/layout';
import { bad, good, idOf, type Line, line, strong, textOf, warning } from '../text/line';
import { notice } from './event';
import { nameOf } from './words';

const waitingFor = (awaiting: Gate['awaiting'], coordinator: string | null | undefined) =>
  awaiting === 'model'
    ? 'a reviewing model'
    : `a person${coordinator ? ` or the coordinator ${coordinator}` : ''}`;

/** Of a task whose pending gates these are. Null unless one of them was delegated to it. */
export function delegateWaits(pending: Gate[]): string | null {
  const delegated = pending.filter(({ delegation, awaiting }) => delegation && awaiting === 'person');
  const gate = delegated.find(({ approval }) => !approval.coordinator) ?? delegated[0];
  if (!gate) return null;
  const whom = waitingFor(gate.awaiting, gate.approval.coordinator);
  return `Waiting for ${whom}, on work that agent ${gate.delegation!.fromAgent} delegated.`;
}

export function receiptStanding(receipt: DelegationReceipt): Line {
  const { status, awaiting, coordinator, decidedBy: by, outcome } = receipt;
  if (status === 'pending') return warning(`waiting for ${waitingFor(awaiting, coordinator)}`);
  if (!by || status === 'withdrawn') return warning(status);
  const name = by.name === null ? `a ${by.type}` : nameOf({ type: by.type, id: '', name: by.name });
  const who = by.type === 'agent' ? `the coordinator ${by.name}` : by.type === 'policy' ? 'policy' : name;
  const ran = status === 'claimed' && (outcome === 'failed' ? bad('failed') : (outcome ?? 'claimed'));
  return line(
    status === 'rejected' ? bad(status) : good('approved'),
    ` by ${who}`,
    ran && line(', and ', ran),
  );
}

/** Null unless the team's card could not be sent. */
export function noticeFailure({ notice, team, status }: DelegationReceipt): string | null {
  if (notice !== 'failed') return null;
  // The delegate chose that name, and these words are shown as Holdpoint's own.
  const failure = `${team ? `Team "${textOf(cut(line(team), 30))}"` : 'The team'} could not be told.`;
  return status === 'pending'
    ? `${failure} The gate stays open, and can be decided on the web or in the CLI.`
    : failure;
}

export function receiptLines(receipt: DelegationReceipt): Line[] {
  const failure = noticeFailure(receipt);
  return [
    line(
      strong('Gate '),
      idOf({ id: receipt.gateId }),
      ` of agent ${receipt.agent}: `,
      receiptStanding(receipt),
    ),
    ...indented(failure ? [notice(failure)] : []),
  ];
}
