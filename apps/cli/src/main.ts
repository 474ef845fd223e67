import { bad, indented, line } from '@holdpoint/console';
import { CommanderError } from 'commander';
import { CliError, EXIT, explain, Output } from './frame';
import { buildProgram } from './program';

function report(thrown: unknown, args: string[]): number {
  // Help and the version have been printed already.
  if (thrown instanceof CommanderError && thrown.exitCode === 0) return 0;
  if (thrown instanceof CommanderError && thrown.code === 'commander.help') return EXIT.usage;

  const { exitCode, error } = explain(thrown instanceof CommanderError ? usageError(thrown) : thrown);
  const ours = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const trace = process.env.HOLDPOINT_DEBUG && thrown instanceof Error && thrown.stack;
  const [first, ...rest] = (trace || error.detail).split('\n');
  new Output(ours.includes('--json')).aside({ error }, [
    line(bad('error: '), first),
    ...indented(rest.map((row) => line(row))),
  ]);
  return exitCode;
}

const usageError = ({ message }: CommanderError) =>
  new CliError('usage', `${message.replace(/^error: /, '')}\nAdd --help to see the usage.`);

async function main(args: string[]): Promise<void> {
  try {
    await buildProgram().parseAsync(args, { from: 'user' });
  } catch (error) {
    process.exitCode = report(error, args);
  }
}

// The reader has all that it wants, as with `holdpoint approvals | head -1`.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  process.exit(error.code === 'EPIPE' ? undefined : report(error, []));
});
// With nowhere to say anything, a command still does its work.
process.stderr.on('error', () => undefined);

void main(process.argv.slice(2));
