import { type ApprovalExtras, execute, MODES, parseArguments } from '@holdpoint/console';
import { type Command, Option } from 'commander';
import { connect, examples, GATE_HELP, printResult, repeated } from '../frame';

const TASK = "The task's key, its id, or the start of its id";
const NOTE = 'Reaches the agent';

/** Commander splits off the options. The words that are left go to the grammar that every surface shares. */
async function runShared(cli: Command, words: string[] = [], extras?: ApprovalExtras): Promise<void> {
  const command = parseArguments([cli.name(), ...cli.args, ...words], extras);
  if (command.name === 'follow') throw new Error('`follow` is a session, and has a command of its own.');
  printResult(cli, await execute(await connect(cli), command, process.stdout.columns || Infinity));
}

function shared(this: Command): Promise<void> {
  return runShared(this);
}

function list(this: Command): Promise<void> {
  const { filter = [] } = this.opts<{ filter?: string[] }>();
  const words = filter.map((word) => `--filter=${word}`);
  return runShared(this, words);
}

export function addGateCommands(program: Command): void {
  program
    .command('approvals')
    .description('List what is waiting')
    .argument(
      '[filter]',
      'all (the default), tool (every kind but workflow), workflow, or stuck (nobody can approve it)',
    )
    .option('--filter <word>', 'The same as the argument', repeated)
    .action(list);
  program
    .command('tool-approvals', { hidden: true })
    .description('The same as `approvals tool`')
    .action(shared);
  program.command('show').description('Show one gate, whole').argument('<id>', GATE_HELP).action(shared);

  program
    .command('approve')
    .alias('approve-tool')
    .description('Approve a gate, or answer a question')
    .argument('<id>', GATE_HELP)
    .argument('[note...]', NOTE)
    .option('--grant', 'Also allow what the gate offers for the rest of its task')
    .addOption(
      new Option('--always', 'Also allow it in every task of its agent in its project').conflicts('grant'),
    )
    .addOption(new Option('--mode <mode>', 'For a plan; the default is ask_edits').choices(MODES))
    .option('--answer <[id=]answer>', "An option's number or label, or any text. May be repeated.", repeated)
    .addHelpText(
      'after',
      examples(
        'holdpoint approve k3f9',
        'holdpoint approve k3f9 --grant checked with the on-call',
        'holdpoint approve 7hq2 --answer region=2 --answer when="after six"',
      ),
    )
    .action(function () {
      const { grant, always, mode, answer } = this.opts<
        ApprovalExtras & { always?: true; answer?: string[] }
      >();
      return runShared(this, [], { grant: always ? 'project' : grant, mode, answers: answer });
    });
  program
    .command('reject')
    .alias('reject-tool')
    .description('Reject a gate, or offer another call in its place')
    .argument('<id>', GATE_HELP)
    .argument('[note...]', NOTE)
    .option(
      '--suggest <name=value|json>',
      'Offer to approve the call with this argument changed. May be repeated, or be one JSON merge patch.',
      repeated,
    )
    .addHelpText(
      'after',
      examples(
        'holdpoint reject k3f9 use staging instead',
        'holdpoint reject k3f9 -- add --dry-run first',
        'holdpoint reject k3f9 --suggest amount=500 only the damaged item',
      ),
    )
    .action(function () {
      return runShared(this, [], { suggest: this.opts<ApprovalExtras>().suggest });
    });
}

export function addTaskCommands(program: Command): void {
  const onTask = (name: string, description: string) =>
    program.command(name).description(description).argument('<task>', TASK).action(shared);

  program.command('tasks').description('List the live tasks').action(shared);
  onTask('why', 'Say what a task waits for, and what failed');
  onTask('intervene', 'Send a task a message')
    .argument('<message...>', 'It blocks and decides nothing')
    .addHelpText('after', examples('holdpoint intervene run-42 leave the billing tables alone'));
  onTask('stop', "Withdraw a task's gates, and refuse new ones").argument('[note...]', NOTE);
  onTask('restart', 'Let a stopped task ask again, with any changes')
    .argument('[note...]', NOTE)
    .option('--prompt <text>', 'In place of its last prompt')
    .option('--config <name=value>', 'Change an entry; with no value, remove it. May be repeated.', repeated)
    .option('--agent <name>', 'As an admin, hand the work to another agent')
    .action(function () {
      return runShared(this, [], this.opts<ApprovalExtras>());
    });
}
