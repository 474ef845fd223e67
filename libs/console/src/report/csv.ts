// Gates as RFC 4180 CSV that is safe to open in a spreadsheet.
import type { GateFilter, Holdpoint } from '@holdpoint/client';
import type { ErasedGate, Gate } from '@holdpoint/contracts';
import { writeJson } from '@holdpoint/contracts/json';
import { askSummary } from '../render/ask';
import { cut } from '../text/layout';
import { type Line, line, textOf } from '../text/line';
import { approversOf, erasedAmong, prunedNote } from './gates';

// A spreadsheet's cell holds 32,767 characters.
const MAX_CELL_COLUMNS = 16_000;
// Also after a semicolon, where a spreadsheet that expects semicolons would start a cell whatever the quotes say.
const FORMULA_START = /(^|;)(?=[ "]*[=+\-@＝＋－＠])/g;

type Value = Line | string | null | undefined;

// Programs read these by position too, so a new one goes at the end.
const COLUMNS: Record<string, (gate: Gate) => Value> = {
  id: ({ id }) => id,
  requested_at: ({ requestedAt }) => requestedAt,
  agent: ({ agent }) => agent,
  task_id: ({ task }) => task.id,
  task_key: ({ task }) => task.key,
  task_title: ({ task }) => task.title,
  call_id: ({ callId }) => callId,
  kind: ({ kind }) => kind,
  summary: ({ ask }) => askSummary(ask, 200),
  intent: ({ intent }) => intent,
  labels: ({ labels }) =>
    Object.entries(labels)
      .map((pair) => pair.join('='))
      .join(' '),
  risk: ({ risk }) => risk.level,
  status: ({ status }) => status,
  verdict: ({ decision }) => decision?.verdict,
  decided_by: ({ decision }) => decision?.by.name,
  decided_by_type: ({ decision }) => decision?.by.type,
  on_behalf_of: ({ decision }) => decision?.onBehalfOf?.name,
  votes: ({ approval }) => approval.votes.map(({ by }) => by.name).join(', '),
  via: ({ decision }) => decision?.via,
  decided_at: ({ decision }) => decision?.at,
  note: ({ decision }) => decision?.note,
  policy_version: ({ ruling }) => String(ruling.policyVersion),
  policy_rule: ({ ruling }) => ruling.rule?.toString(),
  claimed_at: ({ claim }) => claim?.at,
  outcome: ({ claim, terminal }) =>
    claim ? (claim.outcome?.result ?? 'unknown') : terminal?.answer?.outcome?.result,
  withdrawn_for: ({ withdrawal }) => withdrawal?.reason,
  ask: ({ ask }) => writeJson(ask),
  owner: ({ owner }) => owner,
  approved_by: (gate) => approversOf(gate).join(', '),
  erased_at: () => null,
  erased_by: () => null,
  erased_for: () => null,
  cover_for: ({ decision }) => decision?.coverFor?.name,
  terminal_answer: ({ terminal }) => terminal?.answer?.verdict,
  suggested: ({ decision }) => decision?.suggest && writeJson(decision.suggest),
  revises: ({ revises }) => revises?.gateId,
  bridge: ({ decision }) => decision?.bridge?.name,
};

const cellsOfErased = (erased: ErasedGate): Record<string, Value> => ({
  id: erased.gateId,
  requested_at: erased.requestedAt,
  agent: erased.agent,
  task_id: erased.taskId,
  status: 'erased',
  erased_at: erased.erasedAt,
  erased_by: erased.by.name,
  erased_for: erased.reason,
});

export function cell(value: Value): string {
  const text = textOf(cut(line(value), MAX_CELL_COLUMNS)).replace(FORMULA_START, "$1'");
  return text && `"${text.replaceAll('"', '""')}"`;
}

const row = (values: Value[]) => `${values.map(cell).join(',')}\r\n`;
const rowWith = (cells: Record<string, Value>) => row(Object.keys(COLUMNS).map((name) => cells[name]));

/** The lines of the report, with what was erased or pruned last. A filter that is refused throws before there is any. */
export async function csvOf(
  client: Holdpoint,
  filter: GateFilter,
  onRow?: (of: 'gates' | 'erased') => void,
): Promise<AsyncGenerator<string>> {
  if (filter.decidedBy !== undefined) await client.findDecider(filter.decidedBy);
  const gates = client.listGates({ ...filter, limit: 500 });
  await gates;
  return (async function* () {
    // Without the BOM, Excel does not read UTF-8.
    yield `\uFEFF${Object.keys(COLUMNS).join(',')}\r\n`;
    for await (const gate of gates) {
      onRow?.('gates');
      yield row(Object.values(COLUMNS).map((valueOf) => valueOf(gate)));
    }
    for await (const erased of erasedAmong(client, filter)) {
      onRow?.('erased');
      yield rowWith(cellsOfErased(erased));
    }
    const summary = await prunedNote(client, filter);
    if (summary) yield rowWith({ status: 'pruned', summary });
  })();
}
