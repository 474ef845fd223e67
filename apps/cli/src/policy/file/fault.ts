import { CliError } from '../../frame';

/** Something wrong at an offset in a file's text. */
export interface Fault {
  offset: number;
  message: string;
}

const MOST_SHOWN = 10;

/** One `FILE:LINE:COLUMN: message` for each fault, which editors and CI systems turn into links. */
export function faultsIn(name: string, text: string, faults: Fault[]): CliError {
  const lines = faults.slice(0, MOST_SHOWN).map(({ offset, message }) => {
    const before = text.slice(0, offset).split('\n');
    return `${name}:${before.length}:${[...(before.at(-1) ?? '')].length + 1}: ${message}`;
  });
  if (faults.length > MOST_SHOWN) lines.push(`And ${faults.length - MOST_SHOWN} more.`);
  return new CliError('invalid', lines.join('\n'));
}
