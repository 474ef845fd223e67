import type { Gate } from '@holdpoint/client';
import { decisionDetails, faint, field, idOf, indented, line, standing, strong } from '@holdpoint/console';
import type { Command } from 'commander';
import { connect, outputOf } from '../frame';

const INTERRUPTED = 130;

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .summary('Open one gate of each kind, to try deciding them')
    .description(
      'Open one gate of each kind as a runner would, and print what each gets back. It runs nothing, and Ctrl-C withdraws what is left.',
    )
    .action((_options, cli: Command) => demo(cli));
}

const kindOf = (gate: Gate) => gate.kind.replace('_', ' ');

async function demo(cli: Command): Promise<void> {
  const { playDemo } = await import('@holdpoint/demo');
  const [client, output] = [await connect(cli, 'agentToken'), outputOf(cli)];
  const { isInterrupted } = await playDemo(client, {
    opened: (gate, intent) =>
      output.aside({ state: 'pending', gate }, [line(idOf(gate), '  ', faint(`${kindOf(gate)}: `), intent)]),
    waiting: () =>
      output.aside({ state: 'waiting', url: client.url }, [
        [],
        line(
          'Decide them at ',
          strong(client.url),
          ' (`holdpoint open` signs you in), or with `holdpoint follow`.',
        ),
        faint('What each runner gets back is printed here. Nothing is run, and Ctrl-C withdraws the rest.'),
      ]),
    settled(gate) {
      const details = [
        ...(gate.decision ? decisionDetails(gate.decision) : []),
        ...field('Claimed', gate.claim && 'once, for this exact call. A real runner would run it now.'),
      ];
      output.result(gate, [
        [],
        line(idOf(gate), `  ${kindOf(gate)}: `, standing(gate)),
        ...indented(details, 10),
      ]);
    },
  });
  if (isInterrupted) process.exitCode = INTERRUPTED;
}
