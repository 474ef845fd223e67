import type { Holdpoint, Me, Task } from '@holdpoint/client';
import { faint, feedSession, FollowSession, idOf, line, resolveTask, strong } from '@holdpoint/console';
import { openConsole } from '@holdpoint/terminal';
import { type Command, InvalidArgumentError } from 'commander';
import { connect, type Output, outputOf } from '../frame';

const REPLIES = `
The first word of a line decides the gate above it, and the rest is your note:
  yes, y, ok, approve   Approve. On a question, the line is the answer.
  no, n                 Reject. On a question, the line is the answer.
  reject, deny          Reject, a question too.
  /grant                Approve, and allow what it offers for the rest of its task.
  /always               The same, for every task of its agent in its project.
  /skip                 Leave it for later.
  /help                 List these, and the commands that work here.

With --json it prints each event as one line, and decides nothing.`;

interface Feed {
  taskId?: string;
  after?: string;
}

function position(text: string): string {
  if (/^\d{1,15}$/.test(text)) return text;
  throw new InvalidArgumentError("Give an event's position, or 0 for the start of the log.");
}

export function addFollowCommand(program: Command): void {
  program
    .command('follow')
    .description('Watch the feed, and decide gates as they come')
    .argument('[task]', 'Only this task: its key, its id, or the start of its id')
    .option('--after <position>', 'Start after this position of the log (default: now)', position)
    .addHelpText('after', REPLIES)
    .action(async (typed: string | undefined, { after }: Feed, cli: Command) => {
      const client = await connect(cli);
      // The feed waits out any outage, so this is where a wrong address or token shows.
      const me = await client.getMe();
      const task = typed === undefined ? undefined : await resolveTask(client, typed);
      const quit = new AbortController();
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => quit.abort());
      const output = outputOf(cli);
      if (output.json) await stream(client, output, { taskId: task?.id, after }, quit.signal);
      else await converse(client, me, task, after, quit);
    });
}

async function stream(client: Holdpoint, output: Output, feed: Feed, signal: AbortSignal): Promise<void> {
  const events = client.events({
    ...feed,
    signal,
    onConnect: (reached) => output.aside({ state: 'connected', position: reached }, []),
    onRetry: ({ error, failures }) => {
      if (failures === 1) output.aside({ state: 'retrying', detail: error.message }, []);
    },
  });
  for await (const event of events) output.result(event, []);
}

async function converse(
  client: Holdpoint,
  me: Me,
  task: Task | undefined,
  after: string | undefined,
  quit: AbortController,
): Promise<void> {
  const screen = openConsole({
    ticket: () => session.ticket(),
    line: (text, ticket) => void session.line(text, ticket),
    quit: () => quit.abort(),
  });
  const session = new FollowSession(client, me, screen, task?.id);
  const what = task ? line('task ', idOf(task)) : `workspace ${me.workspace}`;
  const hint = faint('/help lists what you can type, and Ctrl-C leaves.');
  screen.print([line(strong('Following '), what, ` as ${me.name}. `, hint)]);
  try {
    await feedSession(client, session, screen, { taskId: task?.id, after, signal: quit.signal });
  } finally {
    screen.close();
  }
}
