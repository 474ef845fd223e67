import { clearScreenDown, createInterface, cursorTo, type Interface, moveCursor } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { type Line, type Screen, textOf, type Ticket } from '@holdpoint/console';
import { Output, paint } from './output';

const LINGER_MS = 1000;

/** Who reads what is typed. */
export interface Listener {
  ticket(): Ticket;
  line(text: string, ticket: Ticket): void;
  quit(): void;
}

interface Console extends Screen {
  close(): void;
}

const output = new Output(false);

export const openConsole = (listener: Listener): Console =>
  process.stdin.isTTY ? new Terminal(listener) : new Pipe(listener);

/** Keeps the prompt, and whatever has been typed after it, below the feed. */
class Terminal implements Console {
  private readonly stream = process.stdout.isTTY ? process.stdout : process.stderr;
  private readonly editor: Interface;
  private isOpen = true;

  constructor(listener: Listener) {
    let ticket: Ticket = null;
    // No history: one key must not bring back a verdict that was meant for another gate.
    this.editor = createInterface({
      input: process.stdin,
      output: this.stream,
      terminal: true,
      prompt: '',
      historySize: 0,
    });
    process.stdin.prependListener('keypress', () => {
      if (this.editor.line === '') ticket = listener.ticket();
    });
    this.editor.on('line', (text) => {
      this.editor.setPrompt('');
      listener.line(text, ticket);
    });
    this.editor.on('SIGINT', () => listener.quit());
    this.editor.on('SIGCONT', () => this.editor.prompt(true));
    this.editor.on('close', () => {
      this.isOpen = false;
      listener.quit();
    });
  }

  print(lines: Line[]): void {
    if (lines.length === 0 || !this.isOpen) return;
    const { rows } = this.editor.getCursorPos();
    moveCursor(this.stream, 0, -rows);
    cursorTo(this.stream, 0);
    clearScreenDown(this.stream);
    output.result(null, lines);
    // The editor redraws by first moving up over the rows that it had.
    this.stream.write('\n'.repeat(rows));
    this.editor.prompt(true);
  }

  prompt(prompt: Line | null): void {
    if (!this.isOpen) return;
    this.editor.setPrompt(prompt ? paint(prompt, this.stream) : '');
    this.editor.prompt(true);
  }

  linger(): Promise<void> {
    return setTimeout(LINGER_MS);
  }

  columns(): number {
    return this.stream.columns || Infinity;
  }

  close(): void {
    this.stream.write('\n');
    this.editor.close();
  }
}

/** Input from a program. Its end does not end the feed, so that `follow` can run with no input at all. */
class Pipe implements Console {
  private shown = '';

  constructor(listener: Listener) {
    let partial = '';
    let ticket: Ticket = null;
    process.stdin.setEncoding('utf8').on('data', (chunk: string) => {
      const pieces = chunk.split('\n');
      for (const [index, piece] of pieces.entries()) {
        if (partial === '') ticket = listener.ticket();
        partial += piece;
        if (index === pieces.length - 1) break;
        listener.line(partial, ticket);
        [partial, this.shown] = ['', ''];
      }
    });
  }

  print(lines: Line[]): void {
    output.result(null, lines);
  }

  prompt(prompt: Line | null): void {
    const text = textOf(prompt ?? []);
    if (prompt && text !== this.shown) output.result(null, [prompt]);
    this.shown = text;
  }

  linger(): Promise<void> {
    return setTimeout(LINGER_MS);
  }

  close(): void {
    process.stdin.destroy();
  }
}
