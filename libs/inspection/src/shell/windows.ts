// PowerShell and cmd.exe. Their statements are put in a Unix shell's words and searched for danger. None counts as a read.
import { REASONS } from '../tables/reasons';
import { byName } from '../text';
import { type Command, literal, NOTHING, type Stream } from './command';
import type { Walk } from './walk';

const UNIX_NAMES = byName({
  'remove-item ri rm rd rmdir del erase': 'rm',
  'get-content gc type': 'cat',
  'select-string sls findstr': 'grep',
  'copy-item cpi copy xcopy robocopy': 'cp',
  'move-item mi move': 'mv',
  'set-content add-content out-file': 'tee',
  'format format-volume clear-disk diskpart': 'mkfs',
  'stop-computer restart-computer': 'shutdown',
});
const WORD = /"([^"]{0,4096})"|'([^']{0,4096})'|([;|&\n{}()])|[^\s;|&{}()"',]{1,4096}/g;
const DELETES_TREE = /Directory\]::Delete\(\s{0,9}['"]?([^'",)]{1,4096})['"]?\s{0,9},\s{0,9}\$true/gi;

/** Undefined if the command starts neither. */
export function inspectWindowsShell({ program, args, source }: Command, walk: Walk): Stream | undefined {
  if (program !== 'cmd' && program !== 'powershell' && program !== 'pwsh') return undefined;
  const words = args.map(({ value }) => value);
  const start = words.findIndex((word) => /^(?:\/{1,2}[ck]|-c(?:om\w{0,4})?)$/i.test(word));
  if (
    program !== 'cmd' &&
    words.slice(0, start < 0 ? undefined : start).some((word) => /^-(?:e|ec|enc\w{0,12})$/i.test(word))
  )
    walk.flag(REASONS.decoded, source);
  if (start < 0 && program !== 'cmd' && words.some((word) => word.endsWith('.ps1'))) return undefined;
  walk.actsUnseen('code');
  inspectWindowsText(words.slice(start + 1).join(' '), source, walk);
  return NOTHING;
}

export function inspectWindowsText(text: string, source: string, walk: Walk): void {
  walk.budget.spend(1, text.length);
  const statements: string[][] = [...text.matchAll(DELETES_TREE)].map(([, path = '']) => ['rm', '-r', path]);
  statements.push([]);
  for (const [word, double, single, separator] of text.matchAll(WORD)) {
    if (separator) statements.push([]);
    else statements.at(-1)?.push(double ?? single ?? word.replace(/[`^]/g, ''));
  }
  // What is piped into a deletion is every file that the stage before it lists.
  const isPiped = /\|\s{0,9}(?:remove-item|ri|rm|del)\b/i.test(text);
  walk.suspect(source, () => {
    for (const [first, ...rest] of statements) {
      if (!first) continue;
      const name = UNIX_NAMES.get(first.toLowerCase()) ?? first;
      const words = rest.map((word) =>
        (name === 'rm' ? deletionWord(word) : word).replaceAll('\\', '/').replace(/^[a-z]:\/?/i, '/'),
      );
      const piped = name === 'rm' && isPiped && words.every((word) => word.startsWith('-')) ? ['*'] : [];
      walk.run([name, ...words, ...piped].map(literal), NOTHING, source);
    }
    return NOTHING;
  });
}

const deletionWord = (word: string) =>
  /^(?:\/s|-r\w{0,8})$/i.test(word) ? '-r' : /^(?:\/[a-z]$|-)/i.test(word) ? '-f' : word;
