import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { CliError } from '@holdpoint/contracts/cli-error';

const REPLACEMENT = '\ufffd';

/** Node reads bytes that are not UTF-8 as U+FFFD, so the command that ran would not be the one that was given. */
export function assertUtf8Arguments(): void {
  const words = process.argv.slice(2);
  if (!words.some((word) => word.includes(REPLACEMENT))) return;
  const given = rawArguments().slice(-words.length);
  const at = words.findIndex((word, index) => word.includes(REPLACEMENT) && !isExactly(given[index], word));
  if (at === -1) return;
  throw new CliError(
    'invalid',
    `The argument "${words[at]}" is not UTF-8, so it cannot be shown or run as it was given. Nothing was asked. Let a shell make those bytes, as in: sh -c 'rm "$(printf "caf\\351")"'`,
  );
}

const isExactly = (bytes: Buffer | undefined, word: string) =>
  !!bytes && isUtf8(bytes) && bytes.toString() === word;

/** None where the system does not tell, and a real U+FFFD is then refused too. */
function rawArguments(): Buffer[] {
  try {
    const all = readFileSync('/proc/self/cmdline', 'latin1').split('\0').slice(0, -1);
    return all.map((word) => Buffer.from(word, 'latin1'));
  } catch {
    return [];
  }
}
