import { type Rule, RULES } from './checker/check';
import { type Counts, situationsIn } from './checker/coverage';
import { slowestWakeMs } from './checker/gate-rules';
import { historiesOf } from './checker/history';
import { type Operation, OPERATION_KINDS } from './evidence';
import { FAULT_KINDS } from './faults/plan';
import type { Findings } from './run';

const MOST_SHOWN = 5;
const COLUMNS = ['succeeded', 'failed', 'unknown', 'not sent'] as const;

const columnOf = ({ code, result }: Operation) => (code === 'not_sent' ? 'not sent' : result);
const number = (value: number) => value.toLocaleString('en');
const row = (name: string, cells: (string | number)[]) =>
  name.padEnd(36) +
  cells.map((cell) => (typeof cell === 'number' ? number(cell) : cell).padStart(11)).join('');

export const listed = (lines: string[]): string[] => [
  ...lines.slice(0, MOST_SHOWN).map((line) => `    ${line}`),
  ...(lines.length > MOST_SHOWN ? [`    and ${number(lines.length - MOST_SHOWN)} more`] : []),
];

/** A request that found no replica listening tested nothing, so it is not counted as an operation. */
const sentIn = ({ evidence }: Findings) =>
  evidence.operations.filter((each) => columnOf(each) !== 'not sent').length;

export function summaryOf(findings: Findings): string[] {
  const { evidence, faults, tookMs, violations } = findings;
  const gates = historiesOf(evidence);
  const slowestMs = gates.reduce((most, gate) => Math.max(most, slowestWakeMs(gate)), 0);
  const times = Object.entries(tookMs).map(([phase, ms]) => `${phase} ${Math.round(ms / 1000)} s`);
  return [
    `  ${number(sentIn(findings))} operations and ${faults.length} faults, on ${number(gates.length)} gates with ` +
      `${number(evidence.log.length)} events and ${number(evidence.cards.length)} cards`,
    `  ${times.join(', ')}; slowest wake ${(slowestMs / 1000).toFixed(1)} s`,
    ...(Object.keys(RULES) as Rule[]).flatMap((rule) => [
      `  ${violations[rule].length > 0 ? 'BROKEN' : 'holds '}  ${RULES[rule]}`,
      ...listed(violations[rule]),
    ]),
  ];
}

/** Counts by kind, over any number of runs. */
export class Totals {
  private readonly operations: Counts = {};
  private readonly faults: Counts = {};
  private readonly situations: Counts = {};
  private sent = 0;

  add(findings: Findings): void {
    const count = (counts: Counts, key: string, more = 1) => (counts[key] = (counts[key] ?? 0) + more);
    for (const each of findings.evidence.operations) {
      count(this.operations, `${each.kind} ${columnOf(each)}`);
      count(this.operations, `all ${columnOf(each)}`);
    }
    for (const { kind } of findings.faults) for (const key of [kind, 'all']) count(this.faults, key);
    for (const [what, gates] of Object.entries(situationsIn(findings.evidence)))
      count(this.situations, what, gates);
    this.sent += sentIn(findings);
  }

  get headline(): string {
    return `${number(this.sent)} operations and ${number(this.faults.all ?? 0)} faults`;
  }

  get tables(): string[] {
    return [
      row('Operations', [...COLUMNS]),
      ...[...OPERATION_KINDS, 'all'].map((kind) =>
        row(
          `  ${kind}`,
          COLUMNS.map((column) => this.operations[`${kind} ${column}`] ?? 0),
        ),
      ),
      'Faults',
      ...[...FAULT_KINDS, 'all'].map((kind) => row(`  ${kind}`, [this.faults[kind] ?? 0])),
      'Gates',
      ...Object.entries(this.situations).map(([what, gates]) => row(`  ${what}`, [gates])),
    ];
  }
}
