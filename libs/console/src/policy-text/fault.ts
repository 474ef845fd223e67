/** Something wrong at an offset in a policy's text. */
export interface Fault {
  offset: number;
  message: string;
}

const MOST_SHOWN = 10;

/** Its message has one `FILE:LINE:COLUMN: message` for each fault, which editors and CI systems turn into links. */
export class PolicyTextError extends Error {
  override readonly name = 'PolicyTextError';

  constructor(
    message: string,
    /** The first few. */
    readonly faults: (Fault & { line: number })[],
  ) {
    super(message);
  }
}

export function faultsIn(name: string, text: string, faults: Fault[]): PolicyTextError {
  const placed = faults.slice(0, MOST_SHOWN).map((fault) => {
    const before = text.slice(0, fault.offset).split('\n');
    return { ...fault, line: before.length, column: [...(before.at(-1) ?? '')].length + 1 };
  });
  const lines = placed.map(({ line, column, message }) => `${name}:${line}:${column}: ${message}`);
  if (faults.length > MOST_SHOWN) lines.push(`And ${faults.length - MOST_SHOWN} more.`);
  return new PolicyTextError(lines.join('\n'), placed);
}
