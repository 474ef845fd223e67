import { styleText } from 'node:util';
import { escapeJson, good, type Line, line, type Part, type Style, wrapped } from '@holdpoint/console';
import { writeJson } from '@holdpoint/contracts/json';

const LOOKS: Record<Style, Parameters<typeof styleText>[0]> = {
  strong: 'bold',
  faint: 'dim',
  id: 'cyan',
  code: 'bold',
  good: 'green',
  bad: 'red',
  warning: 'yellow',
  escape: 'magenta',
};

export function paint(spans: Line, stream: NodeJS.WriteStream): string {
  const hasColour = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return spans
    .map(({ text, style }) =>
      hasColour && style ? styleText(LOOKS[style], text, { validateStream: false }) : text,
    )
    .join('');
}

function writeLines(lines: Line[], stream: NodeJS.WriteStream): void {
  const rows =
    stream.isTTY && stream.columns ? lines.flatMap((each) => wrapped(each, stream.columns)) : lines;
  stream.write(rows.map((row) => `${paint(row, stream)}\n`).join(''));
}

/** Results go to standard output. Progress and errors go to standard error. With `--json` each is one line of JSON. */
export class Output {
  constructor(readonly json: boolean) {}

  result(data: unknown, lines: Line[]): void {
    this.write(process.stdout, data, lines);
  }

  /** The result of a change: what was done, in a word, and then to what. */
  done(data: unknown, word: string, ...parts: Part[]): void {
    this.result(data, [line(good(word), ...parts)]);
  }

  aside(data: unknown, lines: Line[]): void {
    this.write(process.stderr, data, lines);
  }

  private write(stream: NodeJS.WriteStream, data: unknown, lines: Line[]): void {
    if (this.json) stream.write(`${escapeJson(writeJson(data))}\n`);
    else writeLines(lines, stream);
  }
}

/** Whether a question would reach a person. */
export const canAsk = (output: Output): boolean =>
  process.stdin.isTTY && process.stderr.isTTY && !output.json;
