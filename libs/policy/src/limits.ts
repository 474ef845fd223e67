// A rule's limit: what a call would add to its total, and whether there is room. Totals are kept by the caller.
import { hash } from 'node:crypto';
import type { AgentPolicy, Json, Limit, Rule, Tally } from '@holdpoint/contracts';
import type { ReadValue } from './condition';

/** What one call would add to one rule's total. */
export interface Charge {
  /** Counted from 1. */
  rule: number;
  limit: Limit;
  /** What is added up: the rule's tool, server and boundary, with `sum` and `per`. It outlasts any other edit. */
  measure: string;
  /** The rule's condition, which tells apart the rules that have one measure. */
  variant: string;
  /** The raw value of `per`, which must not be stored. */
  per: string | null;
  amount: number;
}

/** In millionths, so that 0.1 and 0.2 make 0.3. Or why it is not known, as the end of a sentence. */
export type Total = bigint | { unknown: string };
/** How much of a limit was used before this call. */
export type Totals = (charge: Charge) => Total;

export interface Weighed {
  tally: Tally;
  /** Completes "The limit of rule 1 …". */
  words: string;
}

export const NO_TOTALS: Totals = () => ({ unknown: 'has not counted this call' });

/** Rounded up, but for the noise of a double, so that no amount is too small to count. */
export function millionths(amount: number): bigint {
  const fixed = amount.toFixed(6);
  const isShort = amount - Number(fixed) > 4 * Number.EPSILON * amount;
  return BigInt(fixed.replace('.', '')) + (isShort ? 1n : 0n);
}

const idOf = (...texts: (string | undefined)[]) =>
  hash('sha256', JSON.stringify(texts.map((text) => text?.replace(/\s+/g, '') ?? null)), 'hex').slice(0, 16);

const ids = new WeakMap<Rule, Pick<Charge, 'measure' | 'variant'>>();

function idsOf(rule: Rule): Pick<Charge, 'measure' | 'variant'> {
  const { tool, server, boundary, when, limit } = rule;
  if (!ids.has(rule))
    ids.set(rule, { measure: idOf(tool, server, boundary, limit?.sum, limit?.per), variant: idOf(when) });
  return ids.get(rule)!;
}

/**
 * The variants that belong to the policy's other rules. Every other variant of the measure counts towards this charge,
 * so a rule whose condition is edited keeps its total.
 */
export const otherVariants = ({ interactive, unattended }: AgentPolicy, charge: Charge): string[] =>
  [...interactive.rules, ...unattended.rules]
    .flatMap((rule) => (rule.limit ? idsOf(rule) : []))
    .flatMap(({ measure, variant }) =>
      measure === charge.measure && variant !== charge.variant ? variant : [],
    );

/** The totals as a gate's ruling found them, for ruling on it again. One that it never met has no room. */
export const totalsIn =
  (tallies: readonly Tally[] = []): Totals =>
  (charge) => {
    const used = tallies.flatMap(({ measure, used }) => (measure === charge.measure ? (used ?? []) : []));
    return used.length > 0 ? millionths(Math.max(...used)) : NO_TOTALS(charge);
  };

export function weigh(number: number, rule: Rule, limit: Limit, read: ReadValue, totals: Totals): Weighed {
  const { max, withinSeconds } = limit;
  const tally = {
    rule: number,
    measure: idsOf(rule).measure,
    max,
    withinSeconds,
    used: null,
    hasRoom: false,
  };
  const charge = chargeOf(number, rule, limit, read);
  if (typeof charge === 'string') return { tally, words: `cannot count this call: ${charge}` };
  const used = totals(charge);
  if (typeof used !== 'bigint') return { tally, words: used.unknown };

  const after = used + millionths(charge.amount);
  const hasRoom = after <= millionths(max);
  const usage = `${figure(hasRoom ? after : used)} of ${figure(millionths(max))} used in the last ${lengthOf(withinSeconds)}`;
  const each =
    limit.per === undefined ? '' : `, for this ${limit.per.length > 60 ? 'value' : limit.per.trim()}`;
  return {
    tally: { ...tally, used: Number(used) / 1e6, hasRoom },
    words: `has ${hasRoom ? 'room for this call, which makes' : 'no room for this call:'} ${usage}${each}`,
  };
}

/** Or why there is none, in words that hold no text of the call. */
function chargeOf(number: number, rule: Rule, limit: Limit, read: ReadValue): Charge | string {
  const sum = limit.sum === undefined ? { value: 1 } : read(limit.sum);
  if ('failure' in sum) return `its sum ${sum.failure}`;
  const amount = sum.value;
  if (typeof amount !== 'number' || !(amount <= Number.MAX_SAFE_INTEGER))
    return 'its sum is not a number that can be added up exactly';
  if (amount < 0) return 'its sum is negative';

  const per = limit.per === undefined ? undefined : read(limit.per);
  if (per && 'failure' in per) return `its per ${per.failure}`;
  return { rule: number, limit, ...idsOf(rule), amount, per: per ? JSON.stringify(asText(per.value)) : null };
}

/** A tool that takes both 5 and "5" for one customer must not get two totals. */
const asText = (value: Json): Json =>
  Array.isArray(value) ? value.map(asText) : `${value as string | number | boolean}`;

function figure(units: bigint): string {
  const fraction = String(units % 1_000_000n).padStart(6, '0');
  return `${String(units / 1_000_000n).replace(/\B(?=(\d{3})+$)/g, ',')}.${fraction}`.replace(/\.?0*$/, '');
}

const UNITS = { day: 86_400, hour: 3600, minute: 60, second: 1 };

function lengthOf(seconds: number): string {
  // "The last day" could be read as the calendar's, and the window slides.
  if (seconds === UNITS.day) return '24 hours';
  const [unit, size] = Object.entries(UNITS).find(([, size]) => seconds % size === 0)!;
  return seconds === size ? unit : `${seconds / size} ${unit}s`;
}
