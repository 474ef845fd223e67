import type { Command } from 'commander';

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .summary('Open one gate of each kind, to try deciding them')
    .description(
      'Open one gate of each kind as a runner would, and print what each gets back. It runs nothing, and Ctrl-C withdraws what is left.',
    )
    .action(async (_options, cli: Command) => {
      const { runDemo } = await import('./demo');
      await runDemo(cli);
    });
}
