// Only the commands' shapes are here. What they do is loaded on use, so that other commands start fast.
import type { Command } from 'commander';
import {
  examples,
  FILE_HELP,
  GATE_HELP,
  labels,
  lazily,
  repeated,
  since,
  until,
  wholeNumber,
} from '../frame';

const commands = lazily(() => import('./commands'));
const FROM = ['--from <export>', 'Read this export, not the server'] as const;
const ARCHIVE = ['--archive <dir>', 'Read what was pruned too, from this folder'] as const;

export function addAuditCommands(program: Command): void {
  const audit = program
    .command('audit')
    .description('Export, verify and replay the log')
    .addHelpText(
      'after',
      examples(
        'holdpoint audit key > holdpoint.key',
        'holdpoint audit export log.ndjson',
        'holdpoint audit verify log.ndjson --key holdpoint.key --against kept.txt',
        'holdpoint audit export q1.csv --label env=production --verdict approve --since 2026-01-01 --until 2026-03-31',
        'holdpoint audit replay k3f9',
      ),
    );
  const command = (name: string, description: string) => audit.command(name).description(description);

  command('status', 'Say whether the log still matches what was signed').action(commands('showStatus'));
  command('key', 'Print the key that verifies checkpoints').action(commands('showKey'));
  command('checkpoint', 'Print the newest checkpoint, to keep').action(commands('showCheckpoint'));

  command('export', 'Save the whole log with its checkpoint, or a CSV of gates')
    .argument('[file]', 'Where to save it (default: standard output, with no checkpoint)')
    .option('--csv', 'One row for each gate (default for a file named .csv)')
    .optionsGroup('Filters, for a CSV:')
    .option('--search <words>', 'Only those whose text matches, as in `holdpoint search`')
    .option('--verdict <verdict>', 'approve or reject, whatever became of the gate')
    .option('--status <status>', 'As it is now: pending, approved, claimed, rejected, expired or withdrawn')
    .option('--kind <kind>', 'tool, question, visual, model_change, plan or workflow')
    .option('--agent <name>', "Only this agent's gates")
    .option('--task-id <id>', "Only this task's")
    .option('--task-key <key>', 'Only those of tasks with this key')
    .option('--call-id <id>', 'Only those with this call id')
    .option('--label <name=value>', 'Only those with this label; may be repeated', labels)
    .option(
      '--decided-by <name>',
      'Only those that this person decided or voted on; the verdict is then theirs',
    )
    .option('--decided-since <time>', 'Decided at or after', since)
    .option('--decided-until <time>', 'Decided at or before', until)
    .option('--since <time>', 'Requested at or after', since)
    .option('--until <time>', 'Requested at or before', until)
    .optionsGroup('Options:')
    .action(lazily(() => import('./export'))('exportTo'));

  command('verify', 'Check an export or a receipt, with no server')
    .argument('<file>', 'An export or a receipt')
    .requiredOption('--key <key>', 'The verifier key, or a file that holds it; may be repeated', repeated)
    .option('--checkpoint <file>', "The export's checkpoint (default: FILE.checkpoint)")
    .option('--against <file>', 'Older checkpoints that you kept; may be repeated', repeated)
    .option(...ARCHIVE)
    .action(commands('verify'));

  command('replay', "Show how things stood at any moment, or one gate's story")
    .argument('[gate]', GATE_HELP)
    .option('--until <time>', 'The moment (default: now)', until)
    .option(...FROM)
    .option(...ARCHIVE)
    .action(commands('replay'));

  command('receipt', 'Save a proof of who decided one gate, which shows nothing else of the log')
    .argument('<gate>', GATE_HELP)
    .argument('[file]', 'Where to save it (default: standard output)')
    .action(commands('saveReceipt'));

  addLearningCommands(program.commands.find((each) => each.name() === 'policy')!);
}

function addLearningCommands(policy: Command): void {
  const ofPastCalls = (name: string, description: string) =>
    policy
      .command(name)
      .description(description)
      .option('--agent <name>', 'Whose calls', 'default')
      .option('--since <time>', 'Only calls from then on, such as 30d or 2026-01-01', since)
      .option(...FROM)
      .option(...ARCHIVE);

  ofPastCalls('simulate', 'Show what a draft would have done to past calls')
    .argument('<file>', FILE_HELP)
    .option('--workspace', "The file is one that apply takes: try its rules, and this agent's policy in it")
    .option('--limit <number>', 'How many of the changed calls to list', wholeNumber, 20)
    .action(commands('simulate'));

  ofPastCalls('suggest', 'Suggest rules for what people keep approving')
    .option('--at-least <number>', 'How many approvals make a habit', wholeNumber, 5)
    .action(commands('suggest'));
}
