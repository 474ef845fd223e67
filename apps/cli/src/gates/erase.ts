import { count, idOf, resolveGate, SHOWN_ID_LENGTH } from '@holdpoint/console';
import type { Command } from 'commander';
import { CliError, connect, examples, outputOf } from '../frame';

export function addEraseCommand(admin: Command): void {
  admin
    .command('erase')
    .description("Remove a settled gate's content for good")
    .argument('<gate>', 'Its id, or its first eight characters or more')
    .requiredOption('--reason <text>', 'Kept in the log, with your name')
    .addHelpText('after', "\nThis needs an admin's token. Backups and earlier exports keep what they have.")
    .addHelpText('after', examples("holdpoint admin erase k3f9x2ab --reason 'A password in the command'"))
    .action(async (typed: string, { reason }: { reason: string }, command: Command) => {
      if (typed.length < SHOWN_ID_LENGTH) {
        throw new CliError(
          'usage',
          `An erasure cannot be undone, so give at least ${SHOWN_ID_LENGTH} characters of the id.`,
        );
      }
      const client = await connect(command);
      const gate = await resolveGate(client, typed);
      const erasure = await client.eraseGate(gate.id, { reason });
      const remains = `The log keeps only the hashes of its ${count(erasure.positions.length, 'event')}.`;
      outputOf(command).done(erasure, 'Erased', ' ', idOf(gate), `. ${remains}`);
    });
}
