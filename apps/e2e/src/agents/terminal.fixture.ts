// A real coding agent in a real terminal, under a tmux server of its own.
import { join } from 'node:path';
import { eventually } from '@holdpoint/testing';
import { type Desk, hookOf, PATIENCE } from './desk.fixture';

export class Terminal {
  private readonly socket: string;
  private server: ReturnType<Desk['spawn']>;

  constructor(readonly desk: Desk) {
    this.socket = join(desk.home, 'tmux');
  }

  async open(args: string[] = []): Promise<this> {
    // In the foreground, so that it ends with the desk's other programs.
    this.server = this.desk.spawn('tmux', ['-S', this.socket, '-f', '/dev/null', '-D']);
    const program = ['-x', '140', '-y', '50', '--', 'env', this.desk.program.bin, ...args];
    await eventually(() => this.tmux('-N', 'new-session', '-d', ...program));
    return this;
  }

  /** The process of the hook that is running, if one is. */
  get hook(): number | undefined {
    return hookOf(this.server.pid);
  }

  screen(): Promise<string> {
    return this.tmux('capture-pane', '-p', '-J');
  }

  shows(text: string | RegExp): Promise<void> {
    return eventually(async () => expect(await this.screen()).toMatch(text), PATIENCE);
  }

  async press(key: string): Promise<void> {
    await this.tmux('send-keys', key);
  }

  /** Some dialogs ignore the keys that come too soon. */
  pressUntil(key: string, text: string): Promise<void> {
    return eventually(async () => {
      await this.press(key);
      await eventually(async () => expect(await this.screen()).toMatch(text), { timeoutMs: 2000 });
    }, PATIENCE);
  }

  async enter(text: string): Promise<void> {
    await this.tmux('send-keys', '-l', text);
    await this.shows(text);
    await this.press('Enter');
  }

  /** Types a prompt that the model answers with these steps. `ended` waits for its last word. */
  async prompt(steps) {
    const lastWord = `Finished ${crypto.randomUUID().slice(0, 8)}`;
    const script = this.desk.script([...steps, lastWord]);
    await this.enter(script.prompt);
    return { ...script, ended: () => this.shows(lastWord) };
  }

  async close(): Promise<void> {
    await this.tmux('kill-server');
    await this.server.done;
  }

  private async tmux(...args: string[]): Promise<string> {
    const { status, output } = await this.desk.spawn('tmux', ['-S', this.socket, ...args]).done;
    if (status !== 0) throw new Error(output);
    return output;
  }
}
