import { basename, resolve } from 'node:path';
import { GateError, type GuardOptions } from '@holdpoint/client';
import { type Command, Option } from 'commander';
import { CliError, connect, duration, examples, EXIT, labels, outputOf } from '../frame';
import { Child, type Exit, statusOf } from './child';
import { Progress } from './progress';
import { assertUtf8Arguments } from './utf8';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

interface RunOptions {
  task?: string;
  title?: string;
  owner?: string;
  intent?: string;
  timeout?: number;
  hold?: boolean;
  label?: Record<string, string>;
  callId?: string;
  lease: number;
  connectTimeout: number;
  data?: string;
}

export function addRunCommand(program: Command): void {
  program
    .command('run')
    .summary('Run a command once it is approved')
    .description(
      "Ask, wait, and run a command once it is approved. Exits with the command's status, or with 77 without running it.",
    )
    .usage('[options] -- <command...>')
    .argument('<command...>', 'The program and its arguments. No shell reads them.')
    .passThroughOptions()
    .option('--task <key>', 'The task that it is part of (default: one of its own)')
    .option('--title <text>', "The task's title")
    .option('--owner <name>', "Whom the task is for (default: the agent's owner)")
    .option('--intent <text>', 'Why, for whoever decides')
    .option('--timeout <duration>', 'Give up after this long, such as 90s or 2h (default: 5m)', duration)
    .addOption(new Option('--hold', 'Wait for ever').conflicts('timeout'))
    .option('--label <name=value>', 'For policy and for search; may be repeated', labels)
    .option('--call-id <id>', 'Names this call, so that repeating it never runs the command twice')
    .addOption(
      new Option('--lease <duration>', 'How long the gate outlives this process, if it is killed')
        .argParser(duration)
        .default(30, '30s'),
    )
    .addOption(
      new Option('--connect-timeout <duration>', 'How long to try a server that has not answered yet')
        .argParser(duration)
        .default(2, '2s'),
    )
    .addHelpText(
      'after',
      examples(
        'holdpoint run -- terraform apply',
        'holdpoint run --task release-12 --intent "Ship the fix" --hold -- make deploy',
        "holdpoint run -- sh -c 'make build && make publish'",
      ),
    )
    .action(async (words: string[], _options, cli: Command) => {
      process.exitCode = await run(words, cli);
    });
}

function requestOf(options: RunOptions): GuardOptions<Exit> {
  const { task, title, owner, intent, timeout, hold, label, callId, lease, connectTimeout } = options;
  return {
    task: {
      key: task,
      owner,
      title: title ?? (task === undefined ? `Run in ${basename(process.cwd()) || '/'}` : undefined),
    },
    timeout: hold ? { mode: 'hold' } : timeout ? { mode: 'expire', seconds: timeout } : undefined,
    intent,
    labels: label,
    callId,
    leaseSeconds: lease,
    connectSeconds: connectTimeout,
    outcome: ({ status, summary }) => ({ result: status === 0 ? 'succeeded' : 'failed', summary }),
  };
}

async function run(words: string[], cli: Command): Promise<number> {
  const [program] = words;
  if (!program) throw new CliError('usage', 'The command is empty. Usage: holdpoint run -- COMMAND…');
  assertUtf8Arguments();
  const options = cli.optsWithGlobals<RunOptions>();
  const client = await connect(cli, 'agentToken');
  const data = options.data || process.env.HOLDPOINT_DATA;
  const progress = new Progress(outputOf(cli), data ? ['--data', resolve(data)] : []);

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
      { kind: 'tool', name: 'shell', args: { command: words }, context: { cwd: process.cwd() } },
      async ({ args }, gate) => {
        progress.running(gate);
        child = new Child(args.command);
        exit = await child.exit;
        if (!exit.hasStarted) progress.notStarted(program, exit.summary);
        return exit;
      },
      {
        ...requestOf(options),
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
    if (!(error instanceof GateError)) throw error;
    progress.refused(error);
    return EXIT.refused;
  }
}
