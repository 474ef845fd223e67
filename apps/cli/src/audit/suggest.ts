// `holdpoint policy suggest`.
import { faint, line } from '@holdpoint/console';
import { printYaml } from '@holdpoint/console/policy-text';
import type { Command } from 'commander';
import { outputOf } from '../frame';
import { type Habit, Habits } from './habits';
import { erasedNote, newestPolicy, pastCalls } from './past-calls';
import { amount, numeral } from './progress';

export async function suggest(command: Command): Promise<void> {
  const { agent, atLeast } = command.opts<{ agent: string; atLeast: number }>();
  const habits = new Habits(await newestPolicy(command));
  let erased = 0;
  for await (const past of pastCalls(command)) {
    if (past === 'erased') erased++;
    else habits.add(past);
  }

  const { pings } = habits;
  const found = habits.found(atLeast);
  const savings = (saved: number) =>
    `${numeral(saved)} of ${amount(pings, 'ping')} (${Math.round((100 * saved) / pings)}%)`;
  const entry = ({ rule, approvals, approvers, pings: saved }: Habit) => [
    [],
    faint(
      `# Saves ${savings(saved)}. Approved ${amount(approvals, 'time')} by ${approvers.join(', ')}, and never rejected.`,
    ),
    ...printYaml([rule])
      .trimEnd()
      .split('\n')
      .map((row) => line(row)),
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
            '# Each allows any arguments, short of danger. Add those that you want at the end of interactive.rules,',
          ),
          faint('# and try the file with `holdpoint policy simulate`.'),
          ...found.flatMap(entry),
        ];
  outputOf(command).result(
    { pings, erased, suggestions: found.map((habit) => ({ ...habit, share: habit.pings / pings })) },
    erased > 0 ? [...lines, faint(`# ${erasedNote(erased)}`)] : lines,
  );
}
