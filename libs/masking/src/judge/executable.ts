// An agent may dress a command as a secret to keep it from the reviewer. These tell the two apart.
import { eachMatch, endOf, wordSet } from '../search';
import { isPath } from './harmless';
import { looksRandom } from './randomness';

const PROGRAMS = wordSet(`
  rm rmdir mv cp dd ln cat tee sed awk find xargs tar chmod chown chgrp shred truncate mkfs wipefs fdisk mount umount
  kill killall pkill reboot shutdown halt poweroff init systemctl service crontab iptables ufw useradd userdel usermod
  sudo su doas env eval exec source nohup sh bash zsh dash ksh pwsh powershell cmd python python3 node deno bun ruby perl
  php curl wget nc ncat socat ssh scp rsync git gh glab npm npx pnpm yarn pip pip3 cargo make apt apt-get yum dnf brew
  docker podman kubectl helm terraform tofu pulumi ansible aws gcloud gsutil az fly flyctl heroku vercel psql dropdb
  mongosh redis-cli holdpoint echo printf touch whoami drop delete alter grant flushall flushdb remove-item del
`);

export const isProgram = (word: string): boolean => word.length < 16 && PROGRAMS.has(word.toLowerCase());

/** Could be a program, a file, an option or a name in code, were it to follow an operator. */
export function couldRun(piece: string): boolean {
  if (/^[a-z_.~/-][a-z0-9_.~/*=:-]{0,255}$/.test(piece) && (piece.length < 12 || !looksRandom(piece)))
    return true;
  return (
    /^[A-Za-z_ ]{2,40}=[^=]/.test(piece) ||
    isPath(piece) ||
    (/[A-Za-z]{2}/.test(piece) && !/[a-z]\d[A-Z]/.test(piece) && !looksRandom(piece))
  );
}

export function isCommandLine(words: readonly string[]): boolean {
  return (
    words.slice(0, 2).some(isProgram) ||
    words.some((word) => /^--?[A-Za-z]|^[/~.*]$/.test(word) || isPath(word))
  );
}

/** Base64 or hex of a line of words, which `| base64 -d | sh` would run. */
export function encodesCommand(value: string): boolean {
  const sample = value.slice(0, 256);
  const decoded = Buffer.from(sample, /^[0-9a-f]{1,256}$/.test(sample) ? 'hex' : 'base64').toString('latin1');
  return /^[\t\n -~]{4,256}$/.test(decoded) && (decoded.includes(' ') || isProgram(decoded.trim()));
}

const AS_PROGRAM =
  /(?:^|[;&|\n`]|\$\(|\b(?:then|do|else|sudo|exec|xargs|nohup|env|time|command|source) |sh -[a-z]{0,3}c |sh <<<)[ \t]{0,16}["']?\$\{?(\w{1,64})(?=\}?["']?(?:$|[;&|)`\n]| (?! {0,16}[=.])))/g;
const EVALUATOR =
  /\b(?:eval|iex|Invoke-Expression)\b([^;\n]{0,200})|\| {0,4}(?:sudo )?(?:(?:ba|z|da)?sh|python3?|node|perl)\b/g;
const VARIABLE = /\$\{?(?:env:)?(\w{1,64})/g;

const WRAPPER = String.raw`(?:env|exec|sudo|doas|time|xargs|command|nice|nohup|timeout|watch|stdbuf)(?: -\S{1,40}(?: [^-\s]\S{0,40})?){1,3}`;
const LEADS_TO_PROGRAM = new RegExp(
  String.raw`(?:^|[;&|\n(\x60]|-c ["']) ?(?:(?:\w{1,40}=[^\s;&|(\x60]{0,200}|\d?[<>]{1,2} ?[^\s<>]{1,80}|${WRAPPER}) {1,8}){1,4}["']?$`,
);
const REACH = 160;

/** In `A=--password deploy prod` the word after the option is the program. */
export function isInProgramPlace(text: string, at: number): boolean {
  if (!/ ["']?$/.test(text.slice(Math.max(0, at - 2), at))) return false;
  // What lies further back may be the start of an assignment.
  return LEADS_TO_PROGRAM.test(at > REACH ? `A=${text.slice(at - REACH, at)}` : text.slice(0, at));
}

export function isEchoedToInterpreter(text: string, start: number, end: number): boolean {
  const [after = ''] = text.slice(end, end + REACH).split(/[;\n]/, 1);
  return (
    after.search(EVALUATOR) >= 0 &&
    /\b(?:echo|printf)\b[^;\n|]{0,160}$/.test(text.slice(Math.max(0, start - REACH), start))
  );
}

/** What a call runs that is not written out in the place where it runs. */
export class Evaluation {
  readonly variables = new Set<string>();
  /** The call hands some text to an interpreter. */
  runsText = false;

  read(text: string): void {
    if (text.includes('$')) eachMatch(text, AS_PROGRAM, (match) => void this.variables.add(match[1] ?? ''));
    let readTo = 0;
    eachMatch(text, EVALUATOR, (match) => {
      this.runsText = true;
      const source =
        match[1] ??
        text
          .slice(Math.max(readTo, match.index - 200), match.index)
          .split(/[;\n]|&&/)
          .at(-1);
      eachMatch(source ?? '', VARIABLE, (variable) => void this.variables.add(variable[1] ?? ''));
      readTo = endOf(match);
    });
  }
}
