import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';

/** One line of standard input, which a terminal does not echo. Empty if the input ends first. */
export function askSecret(prompt: string): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = Boolean(process.stdin.isTTY);
  // Echo is off before the prompt shows, so that a quick paste is not seen either.
  const reader = createInterface({ input: process.stdin, output: nowhere, terminal, historySize: 0 });
  if (terminal) process.stderr.write(prompt);
  let answer: string | undefined;
  return new Promise((resolve) => {
    reader.once('line', (text) => {
      answer = text;
      reader.close();
    });
    reader.once('SIGINT', () => {
      reader.close();
      process.kill(process.pid, 'SIGINT');
    });
    reader.once('close', () => {
      if (terminal) process.stderr.write('\n');
      // A pipe that its writer leaves open would keep us from exiting.
      else process.stdin.destroy();
      resolve(answer?.trim() ?? '');
    });
  });
}
