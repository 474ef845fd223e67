import type { PlanMode } from '@holdpoint/contracts';
import { misuse } from '../errors';

/** What a verdict or a restart may take besides a note. */
export interface ApprovalExtras {
  grant?: true | 'project';
  mode?: PlanMode;
  /** Each is `ID=ANSWER`, or the answer alone where there is one question. */
  answers?: string[];
  /** With `reject`: each is `NAME=VALUE`, or the one is a JSON merge patch. */
  suggest?: string[];
  prompt?: string;
  /** Each is `NAME=VALUE`, or `NAME=` to remove the entry. */
  config?: string[];
  agent?: string;
}

export const MODES = ['accept_edits', 'ask_edits'] as const satisfies PlanMode[];
export const FLAGS: Record<string, string[] | undefined> = {
  approve: ['--grant', '--always', '--mode', '--answer'],
  reject: ['--suggest'],
  restart: ['--prompt', '--config', '--agent'],
};

/** A phone's keyboard makes a long dash of two short ones. */
const FLAG =
  /(?<=^|\s)(?:--(?=\s|$)|--?[a-z][^\s=]*|[—–](?:grant|always|mode|answer|suggest|prompt|config|agent)(?=[\s=]|$))/i;
/** As a shell reads one word. An apostrophe within a word is only that. */
const VALUE = /^(?:=|\s+)((?:"[^"]*"|“[^”]*”|(?<=[\s=])'[^']*'|(?<![\s=])'|[^\s"“'])+)(?=\s|$)/;
const QUOTED = /"([^"]*)"|“([^”]*)”|(?<=^|=)'([^']*)'/g;

/** Takes the flags out of what follows a command's name, and leaves the rest as it was typed. */
export function splitFlags(typed: string, allowed: string[]): { text: string; extras?: ApprovalExtras } {
  let [text, rest] = ['', typed];
  let extras: ApprovalExtras | undefined;
  for (let found; (found = FLAG.exec(rest)); rest = rest.trimStart()) {
    text += rest.slice(0, found.index);
    rest = rest.slice(found.index + found[0].length);
    const flag = found[0].replace(/^[—–]/, '--');
    if (flag === '--') return { text: text + rest.trimStart(), extras };
    if (!allowed.includes(flag)) {
      const known = allowed.length > 0 ? `takes only ${allowed.join(', ')}` : 'takes none';
      throw misuse(
        `"${flag}" is not a flag of this command, which ${known}. If it is text, put -- before it.`,
      );
    }
    if (flag === '--grant' || flag === '--always') {
      if (rest.startsWith('=')) throw misuse(`${flag} takes no value.`);
      const grant = flag === '--grant' || 'project';
      if (extras?.grant && extras.grant !== grant) throw misuse('Give --grant or --always, not both.');
      extras = { ...extras, grant };
      continue;
    }
    const [whole, word] = VALUE.exec(rest) ?? [];
    if (!whole || !word || word.startsWith('--'))
      throw misuse(`${flag} needs a value. Put one that has spaces in a pair of quotes.`);
    rest = rest.slice(whole.length);
    extras = withValue(extras ?? {}, flag, word.replace(QUOTED, '$1$2$3'));
  }
  return { text: text + rest, extras };
}

function withValue(extras: ApprovalExtras, flag: string, value: string): ApprovalExtras {
  if (flag === '--answer') return { ...extras, answers: [...(extras.answers ?? []), value] };
  if (flag === '--suggest') return { ...extras, suggest: [...(extras.suggest ?? []), value] };
  if (flag === '--config') return { ...extras, config: [...(extras.config ?? []), value] };
  if (flag === '--prompt' || flag === '--agent') {
    const name = flag === '--prompt' ? 'prompt' : 'agent';
    if (name in extras) throw misuse(`${flag} is given twice, and takes one value.`);
    return { ...extras, [name]: value };
  }
  const mode = MODES.find((each) => each === value);
  if (!mode) throw misuse(`"${value}" is not a mode. Use one of: ${MODES.join(', ')}.`);
  if (extras.mode && extras.mode !== mode) throw misuse('--mode is given twice, and takes one value.');
  return { ...extras, mode };
}
