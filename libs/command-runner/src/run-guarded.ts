import { AttachmentError, GateError, type GuardOptions, type Holdpoint } from '@holdpoint/client';
import { CliError, EXIT } from '@holdpoint/contracts/cli-error';
import { observe } from '@holdpoint/surroundings';
import { Child, type Exit, statusOf } from './child';
import type { RunnerProgress } from './progress';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** Asks, waits, and runs the command once it is approved. Takes over this process's signals, and gives its exit status. */
export async function runGuarded(
  client: Holdpoint,
  words: string[],
  request: GuardOptions,
  progress: RunnerProgress,
): Promise<number> {
  const interrupt = new AbortController();
  let child: Child | undefined;
  let exit: Exit | undefined;
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      if (exit) process.exit(exit.status);
      else if (child) child.forward(signal);
      // A second one does not wait for the withdrawal. The lease sees to the gate.
      else if (interrupt.signal.aborted) process.exit(statusOf(signal));
      else interrupt.abort(signal);
    });
  }

  try {
    const { status } = await client.guard(
      { kind: 'tool', name: 'shell', args: { command: words } },
      async ({ args }, gate) => {
        progress.running(gate);
        child = new Child(args.command);
        exit = await child.exit;
        if (!exit.hasStarted) progress.notStarted(words[0]!, exit.summary);
        return exit;
      },
      {
        ...request,
        observe: () => observe({ cwd: process.cwd(), command: words, attach: request.attach }),
        outcome: ({ status, summary }) => ({ result: status === 0 ? 'succeeded' : 'failed', summary }),
        signal: interrupt.signal,
        onPending: (gate) => progress.pending(gate),
        onRetry: (retry) => progress.retrying(retry),
        onRecover: () => progress.recovered(),
        onUnreported: (_error, gate) => progress.unreported(gate),
      },
    );
    return status;
  } catch (error) {
    if (interrupt.signal.aborted) {
      const signal = interrupt.signal.reason as NodeJS.Signals;
      progress.interrupted(signal);
      return statusOf(signal);
    }
    if (error instanceof AttachmentError) throw new CliError('invalid', error.message);
    if (!(error instanceof GateError)) throw error;
    progress.refused(error);
    return EXIT.refused;
  }
}
