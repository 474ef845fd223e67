import { amount, faint, numeral, type Result, verbatim } from '@holdpoint/console';
import { printYaml } from '@holdpoint/console/policy-text';
import type { Log } from '../log';
import { type Habit, Habits } from './habits';
import { type CallFilter, newestPolicy, noGaps, notesOn, pastCalls } from './past-calls';

/** Rules for what people have approved at least so many times, and never rejected. */
export async function suggest(log: Log, options: CallFilter & { atLeast: number }): Promise<Result> {
  const { agent, atLeast } = options;
  const habits = new Habits(await newestPolicy(log, agent));
  const gaps = noGaps();
  for await (const past of pastCalls(log, options, gaps)) habits.add(past);

  const { pings } = habits;
  const found = habits.found(atLeast);
  const savings = (saved: number) =>
    `${numeral(saved)} of ${amount(pings, 'ping')} (${Math.round((100 * saved) / pings)}%)`;
  const entry = ({ rule, approvals, approvers, pings: saved }: Habit) => [
    [],
    faint(
      `# Saves ${savings(saved)}. Approved ${amount(approvals, 'time')} by ${approvers.join(', ')}, and never rejected.`,
    ),
    ...verbatim(printYaml([rule])),
  ];
  const lines =
    found.length === 0
      ? [
          faint(
            `Nothing to suggest from ${amount(pings, 'ping')} of agent ${agent}: no harmless call was approved ${amount(atLeast, 'time')} and never rejected.`,
          ),
        ]
      : [
          faint(
            `# For agent ${agent}, these would have saved ${savings(found.reduce((sum, habit) => sum + habit.pings, 0))}.`,
          ),
          faint(
            '# Each allows what it describes, in every project. Add those that you want at the end of interactive.rules,',
          ),
          faint('# and try the file with `holdpoint policy simulate`.'),
          ...found.flatMap(entry),
        ];
  return {
    data: { pings, ...gaps, suggestions: found.map((habit) => ({ ...habit, share: habit.pings / pings })) },
    lines: [...lines, ...notesOn(gaps).map((note) => faint(`# ${note}`))],
  };
}
