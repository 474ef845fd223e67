import { moment } from '@holdpoint/console';
import type { Command } from 'commander';
import { addList, connect, EVERY, examples, outputOf, untilAhead } from '../frame';

const PERSON = ['[person]', 'Someone else, for an admin (default: you)'] as const;

export function addAbsenceCommands(program: Command): void {
  const absence = program.command('absence').description('Name who decides for you while you are away');

  absence
    .command('set')
    .description('Start an absence now, or change it')
    .argument(...PERSON)
    .requiredOption('--until <time>', 'The last day, in UTC; a time with its zone; or how long', untilAhead)
    .requiredOption('--cover <name>', 'The approver who gets the cards, and may decide')
    .addHelpText('after', examples('holdpoint absence set --until 14d --cover ben'))
    .action(
      async (name: string | undefined, { until, cover }: { until: string; cover: string }, cli: Command) => {
        const client = await connect(cli);
        const set = await client.setAbsence(name ?? (await client.getMe()).name, { until, cover });
        outputOf(cli).done(
          set,
          'Saved',
          `: ${set.cover} covers for ${set.person} until ${moment(set.until)}`,
        );
      },
    );

  absence
    .command('end')
    .description('End an absence early')
    .argument(...PERSON)
    .action(async (name: string | undefined, _options, cli: Command) => {
      const client = await connect(cli);
      const person = name ?? (await client.getMe()).name;
      await client.endAbsence(person);
      outputOf(cli).done({ person }, 'Ended', `: nobody covers for ${person}`);
    });

  addList(
    absence,
    'List who is away, and who covers',
    (client) => client.listAbsences(EVERY),
    { AWAY: ({ person }) => person, COVER: ({ cover }) => cover, UNTIL: ({ until }) => moment(until) },
    'absences',
  );
}
