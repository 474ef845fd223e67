// The web terminal without its page: what a typed line does, in and out of live mode.
import type { Me } from '@holdpoint/client';
import {
  bad,
  execute,
  faint,
  feedSession,
  FollowSession,
  type Line,
  line,
  parseLine,
  resolveTask,
  type Screen,
  strong,
  textOf,
  type Ticket,
  USAGE,
} from '@holdpoint/console';
import { sleep } from '../api/clock';
import { Store } from '../api/store';
import { TerminalClient } from './terminal-client';

const MOST_BLOCKS = 300;
const MOST_ROWS = 300;
const MOST_CHARACTERS = 30_000;
const LINGER_MS = 1500;

const HELP = [
  ...Object.values(USAGE).map((usage) => line(`  ${usage}`)),
  line('  clear'),
  faint('approve also takes --grant, --always, --mode accept_edits|ask_edits and --answer [ID=]ANSWER.'),
  faint('Put -- before a note that has a word starting with a dash.'),
  faint('An id may be shortened. Tab completes, and the arrow keys bring back earlier lines.'),
];

export interface Printout {
  key: number;
  lines: Line[];
  isEcho: boolean;
  /** Given for one that is so long that it scrolls in a box of its own. */
  onEnd?: () => void;
}

interface Display {
  blocks: Printout[];
  prompt: Line | null;
  isLive: boolean;
}

export class Terminal {
  readonly display = new Store<Display>({ blocks: [], prompt: null, isLive: false });
  private readonly client = new TerminalClient();
  private live: { session: FollowSession; quit: AbortController } | null = null;
  private commands: Promise<void> = Promise.resolve();
  private printed = 0;
  private columns = Infinity;

  constructor(private readonly me: Me) {}

  /** Take it at a line's first keystroke. */
  ticket(): Ticket {
    return this.live?.session.ticket() ?? null;
  }

  enter(text: string, ticket: Ticket): void {
    this.print([line(this.display.get().prompt ?? faint('› '), text)], true);
    if (this.live) void this.live.session.line(text, ticket);
    else this.commands = this.commands.then(() => this.run(text).catch((error: Error) => this.fail(error)));
  }

  resize(columns: number): void {
    this.columns = Math.floor(columns);
  }

  leaveLive(): void {
    if (!this.live) return;
    this.live.quit.abort();
    this.live = null;
    this.update({ prompt: null, isLive: false });
    this.print([faint('Left live mode.')]);
  }

  print(lines: Line[], isEcho = false): void {
    if (lines.length === 0) return;
    const isLong = lines.length > MOST_ROWS || textOf(lines.flat()).length > MOST_CHARACTERS;
    const noteSeen = () => this.client.noteSeen(lines);
    if (!isLong) noteSeen();
    const block = { key: this.printed++, lines, isEcho, onEnd: isLong ? noteSeen : undefined };
    this.update({ blocks: [...this.display.get().blocks.slice(1 - MOST_BLOCKS), block] });
  }

  private async run(text: string): Promise<void> {
    const word = text.trim().replace(/^\//, '').toLowerCase();
    if (!word) return;
    if (word === 'help') return this.print(HELP);
    if (word === 'clear') return this.update({ blocks: [] });
    const command = parseLine(text.replace(/^\s*holdpoint\s+/, ''));
    if (command.name === 'follow') return this.follow(command.task);
    this.print((await execute(this.client, command, this.columns)).lines);
  }

  private async follow(typed: string | undefined): Promise<void> {
    const task = typed === undefined ? undefined : await resolveTask(this.client, typed);
    this.leaveLive();
    const quit = new AbortController();
    const screen: Screen = {
      print: (lines) => quit.signal.aborted || this.print(lines),
      prompt: (prompt) => quit.signal.aborted || this.update({ prompt }),
      linger: () => sleep(LINGER_MS),
      columns: () => this.columns,
    };
    const session = new FollowSession(this.client, this.me, screen, task?.id);
    this.live = { session, quit };
    this.update({ isLive: true });
    this.print([line(strong('Live. '), faint('/help lists what you can type, and Esc leaves.'))]);
    feedSession(this.client, session, screen, { taskId: task?.id, signal: quit.signal }).catch(
      (error: Error) => {
        this.fail(error);
        this.leaveLive();
      },
    );
  }

  private fail({ message }: Error): void {
    this.print([line(bad('error: '), message)]);
  }

  private update(change: Partial<Display>): void {
    this.display.set({ ...this.display.get(), ...change });
  }
}
