import { basename, resolve } from 'node:path';
import type { GuardOptions } from '@holdpoint/client';
import { assertUtf8Arguments, runGuarded, RunnerProgress } from '@holdpoint/command-runner';
import { type Command, Option } from 'commander';
import { CliError, connect, duration, durationOption, examples, labels, outputOf, repeated } from '../frame';

interface RunOptions {
  task?: string;
  title?: string;
  owner?: string;
  intent?: string;
  timeout?: number;
  hold?: boolean;
  label?: Record<string, string>;
  attach?: string[];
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
    .option(
      '--attach <file>',
      'Show a file or folder too, and do not run if it changes; may be repeated',
      repeated,
    )
    .option('--call-id <id>', 'Names this call, so that repeating it never runs the command twice')
    .addOption(durationOption('--lease', 'How long the gate outlives this process, if it is killed', 30))
    .addOption(durationOption('--connect-timeout', 'How long to try a server that has not answered yet', 2))
    .addHelpText(
      'after',
      examples(
        'holdpoint run -- terraform apply',
        'holdpoint run --task release-12 --intent "Ship the fix" --hold -- make deploy',
        'holdpoint run --attach release.json -- make deploy',
        "holdpoint run -- sh -c 'make build && make publish'",
      ),
    )
    .action(async (words: string[], _options, cli: Command) => {
      process.exitCode = await run(words, cli);
    });
}

function requestOf(options: RunOptions): GuardOptions {
  const { task, title, owner, intent, timeout, hold, label, callId, lease, connectTimeout } = options;
  return {
    task: {
      key: task,
      owner,
      title: title ?? (task === undefined ? `Run in ${basename(process.cwd()) || '/'}` : undefined),
    },
    timeout: hold ? { mode: 'hold' } : timeout ? { mode: 'expire', seconds: timeout } : undefined,
    intent,
    attach: options.attach,
    labels: label,
    callId,
    leaseSeconds: lease,
    connectSeconds: connectTimeout,
  };
}

async function run(words: string[], cli: Command): Promise<number> {
  if (!words[0]) throw new CliError('usage', 'The command is empty. Usage: holdpoint run -- COMMAND…');
  assertUtf8Arguments();
  const options = cli.optsWithGlobals<RunOptions>();
  const client = await connect(cli, 'agentToken');
  const data = options.data || process.env.HOLDPOINT_DATA;
  const progress = new RunnerProgress(outputOf(cli), data ? ['--data', resolve(data)] : []);
  return runGuarded(client, words, requestOf(options), progress);
}
