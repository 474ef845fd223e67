// Gates as RFC 4180 CSV that is safe to open in a spreadsheet.
import { askSummary, cut, type Line, line, textOf } from '@holdpoint/console';
import type { Gate } from '@holdpoint/contracts';
import { writeJson } from '@holdpoint/contracts/json';

// A spreadsheet's cell holds 32,767 characters.
const MAX_CELL_COLUMNS = 16_000;
// Also after a semicolon, where a spreadsheet that expects semicolons would start a cell whatever the quotes say.
const FORMULA_START = /(^|;)(?=[ "]*[=+\-@＝＋－＠])/g;

const COLUMNS: Record<string, (gate: Gate) => Line | string | null | undefined> = {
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
  outcome: ({ claim }) => claim && (claim.outcome?.result ?? 'unknown'),
  withdrawn_for: ({ withdrawal }) => withdrawal?.reason,
  ask: ({ ask }) => writeJson(ask),
};

export function cell(value: Line | string | null | undefined): string {
  const text = textOf(cut(line(value), MAX_CELL_COLUMNS)).replace(FORMULA_START, "$1'");
  return text && `"${text.replaceAll('"', '""')}"`;
}

/** With a BOM, without which Excel does not read UTF-8. */
export const CSV_HEADER = `\uFEFF${Object.keys(COLUMNS).join(',')}\r\n`;

export const csvRow = (gate: Gate): string =>
  `${Object.values(COLUMNS)
    .map((valueOf) => cell(valueOf(gate)))
    .join(',')}\r\n`;
