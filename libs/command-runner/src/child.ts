import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { isatty } from 'node:tty';

/** How a command ended, with the status that a shell would give. */
export interface Exit {
  status: number;
  summary: string;
  hasStarted: boolean;
}

export const statusOf = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

export class Child {
  readonly exit: Promise<Exit>;
  private process: ChildProcess | undefined;

  constructor([program = '', ...args]: string[]) {
    // The command was approved; asking in the agent's name was not.
    const { HOLDPOINT_TOKEN, ...env } = process.env;
    this.exit = new Promise<Exit>((resolve, reject) => {
      this.process = spawn(program, args, { stdio: 'inherit', env });
      this.process.on('error', (error) => {
        // Later errors are about a signal that could not be sent, and the command is still running.
        if (this.process?.pid === undefined) reject(error);
      });
      this.process.on('exit', (code, signal) => {
        const status = signal ? statusOf(signal) : (code ?? 1);
        const summary = signal ? `killed by ${signal}` : `exit status ${status}`;
        resolve({ status, summary, hasStarted: true });
      });
    }).catch(({ code }: NodeJS.ErrnoException) =>
      code === 'ENOENT'
        ? { status: 127, summary: 'command not found', hasStarted: false }
        : { status: 126, summary: `cannot be run (${code})`, hasStarted: false },
    );
  }

  forward(signal: NodeJS.Signals): void {
    // A terminal sends these to the command too, and many programs take a second Ctrl-C as "quit without cleaning up".
    const isFromKeyboard = ['SIGINT', 'SIGQUIT'].includes(signal) && [0, 1, 2].some(isatty);
    if (!isFromKeyboard) this.process?.kill(signal);
  }
}
