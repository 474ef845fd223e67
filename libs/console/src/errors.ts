/** A command that was not carried out. Nothing was changed. The message may hold users' text, unescaped. */
export class CommandError extends Error {
  override readonly name = 'CommandError';

  constructor(
    readonly code: 'usage' | 'not_found' | 'ambiguous',
    message: string,
  ) {
    super(message);
  }
}

export const misuse = (message: string) => new CommandError('usage', message);
