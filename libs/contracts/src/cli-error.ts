/** The exit codes, from sysexits.h. They are part of the public contract. */
export const EXIT = {
  usage: 64,
  invalid: 65,
  notFound: 66,
  unavailable: 69,
  internal: 70,
  conflict: 73,
  tryAgain: 75,
  protocol: 76,
  refused: 77,
  configuration: 78,
} as const;
export type Failure = keyof typeof EXIT;

/** Throw it from a command, or from a library behind one: the message is printed without a stack trace, and the program exits. */
export class CliError extends Error {
  override readonly name = 'CliError';

  constructor(
    readonly failure: Failure,
    message: string,
  ) {
    super(message);
  }
}
