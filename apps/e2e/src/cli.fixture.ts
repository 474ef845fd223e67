import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { cleanEnvironment, eventually, HOLDPOINT_BIN } from '@holdpoint/testing';

interface Setting {
  env?: Record<string, string>;
  cwd?: string;
}

/** The built `holdpoint` command as a child process. */
export class CliProcess {
  private static readonly live = new Set<CliProcess>();
  stdout = '';
  stderr = '';
  readonly child: ChildProcessWithoutNullStreams;
  readonly done: Promise<{ status: number | null; stdout: string; stderr: string }>;

  constructor(args: string[], { env, cwd }: Setting) {
    this.child = spawn(process.execPath, [HOLDPOINT_BIN, ...args], {
      cwd,
      env: { ...cleanEnvironment(), ...env },
    });
    this.child.stdout.setEncoding('utf8').on('data', (text: string) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => (this.stderr += text));
    CliProcess.live.add(this);
    this.done = new Promise((resolve) =>
      this.child.on('close', (status) => {
        CliProcess.live.delete(this);
        resolve({ status, stdout: this.stdout, stderr: this.stderr });
      }),
    );
  }

  /** For the end of a test, which may have failed half way. */
  static killAll(): void {
    for (const { child } of CliProcess.live) child.kill('SIGKILL');
  }

  /** Waits until it has printed this, and gives the first group. */
  prints(pattern: RegExp | string): Promise<string | undefined> {
    return eventually(() => {
      const printed = this.stdout + this.stderr;
      const match = typeof pattern === 'string' ? printed.includes(pattern) && [] : pattern.exec(printed);
      if (!match) throw new Error(`Expected ${pattern} in:\n${printed}`);
      return match[1];
    });
  }

  type(text: string): void {
    this.child.stdin.write(text);
  }
}
