import { list } from '../text';
import type { Command } from './command';
import { compilePattern, meetsConditions, mightMatch, type Pattern, surelyMatches } from './pattern';

/** Patterns of commands, written one to a row of text, and what is known of those that match. */
export class CommandTable<T = void> {
  private readonly byProgram = new Map<string, [Pattern, T][]>();

  static of(patterns: string): CommandTable {
    return new CommandTable([[patterns, undefined]]);
  }

  constructor(entries: [patterns: string, entry: T][]) {
    for (const [patterns, entry] of entries) {
      for (const [programs, ...tokens] of patterns.split('\n').map(list)) {
        const pattern = compilePattern(tokens);
        for (const program of programs?.split('|') ?? []) {
          this.byProgram.set(program, [...this.rowsOf(program), [pattern, entry]]);
        }
      }
    }
  }

  knows(program: string): boolean {
    return this.byProgram.has(program);
  }

  /** The rows that might name the command. `start` is the index of the first argument after the named operands. */
  matches(command: Command, program = command.program): { entry: T; start: number }[] {
    const found = [];
    for (const [pattern, entry] of this.rowsOf(program)) {
      const start = mightMatch(pattern, command);
      if (start !== undefined) found.push({ entry, start });
    }
    return found;
  }

  mightName(command: Command): boolean {
    return this.rowsOf(command.program).some(([pattern]) => mightMatch(pattern, command) !== undefined);
  }

  surelyNames(command: Command): boolean {
    return this.rowsOf(command.program).some(([pattern]) => surelyMatches(pattern, command));
  }

  /** Whether the command surely meets the conditions of every row for its program. */
  permits(command: Command): boolean {
    return this.rowsOf(command.program).every(([pattern]) => meetsConditions(pattern, command, true));
  }

  private rowsOf(program: string): [Pattern, T][] {
    return this.byProgram.get(program) ?? [];
  }
}
