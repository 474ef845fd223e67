import { createInterface } from 'node:readline';

/** Asks at the terminal. `byDefault` is for a bare Enter; the end of the input is always a no. */
export function agrees(question: string, byDefault = false): Promise<boolean> {
  const reader = createInterface({ input: process.stdin, output: process.stderr, historySize: 0 });
  return new Promise((resolve) => {
    reader.once('close', () => resolve(false));
    reader.question(question, (answer) => {
      resolve(answer.trim() ? /^y(es)?$/i.test(answer.trim()) : byDefault);
      reader.close();
    });
  });
}
