// A reply goes to one gate without naming it. This finds the lines that were probably meant for something else.
import type { Gate, Holdpoint } from '@holdpoint/client';
import { CommandError, misuse } from './errors';
import { firstWord, isCommand, looksLikeCommand, parseLine } from './grammar/command';
import { isLiveWord, noteIn, optionNamed, parseReply, type Question, withoutProgram } from './grammar/reply';
import { resolveTask } from './resolve';
import { shortId } from './text/line';

/** Ids have no i, l, o or u, which rules out most words. */
const ID_START = /^[0-9a-hjkmnp-tv-z]{1,24}$/;
const FLAG = /^--?[a-z]|(?:^|\s)(?:--|[—–]|\/)(?:grant|always|mode|answer|suggest|skip)(?![\w/-])/i;
const LOOKUPS_AT_ONCE = 8;
const AS_TEXT = 'If that is your answer, put it in double quotes.';

/** Why this text must not become a verdict, a note or an answer for this gate. Null if it may. */
export async function whyHeld(
  client: Holdpoint,
  gate: Gate,
  text: string,
  question?: Question,
): Promise<string | null> {
  if (question && optionNamed(text.trim(), question) !== undefined) return null;
  const [word, rest] = firstWord(text);
  const isVerdict = parseReply(word, 'tool').type === 'verdict' || /^\/(?:grant|always)$/i.test(word);
  const isAnswer = parseReply(text, gate.kind).type === 'answer';
  const id = shortId(gate.id);
  const commands = isAnswer
    ? `/approve ${id} --answer "TEXT"`
    : `/approve ${id} -- NOTE, or /reject ${id} -- NOTE`;
  const byName = `If you mean this gate, name it: ${commands}`;

  if (!isVerdict && looksLikeCommand(word))
    return `"${word}" is not a command. /help lists them.${isAnswer ? ` ${AS_TEXT}` : ''}`;
  const said = isVerdict ? rest : text.trim();
  if (FLAG.test(said) || (isVerdict && /^\/[a-z-]+$/i.test(said)))
    return `That has a flag or a command in it, which a reply does not take. ${byName}`;
  if (isAnswer && !isVerdict && (await isBareCommand(client, text))) return `${slashHint(text)} ${AS_TEXT}`;

  // After a verdict or `show` stands the place where the commands take an id.
  const idWord = isVerdict || word.toLowerCase() === 'show' ? idWordOf(word, rest) : undefined;
  const other = await otherGateIn(client, gate, text, idWord);
  if (other) return `That names gate ${shortId(other.id)}, but would go to gate ${id}. ${byName}`;
  if (idWord?.isIdLike && !gate.id.startsWith(idWord.word) && (!isAnswer || isCommand(word)))
    return `"${idWord.word}" looks like an id or a number in a list, and is not this gate's. ${byName}`;
  // It is also the command, whose next word is a gate, and no guess at what that word meant is safe.
  if (word.toLowerCase() === 'approve' && !isAnswer && rest && noteIn(rest, gate.id) === rest)
    return `After "approve" comes a gate's id, and that is not this gate's. To approve ${id} with a note, start with "yes".`;
  return null;
}

/** `reject A B` would reject A with the note "B", and leave B pending without a word. */
export async function assertOneGate(client: Holdpoint, note = ''): Promise<void> {
  const words = note.toLowerCase().split(/[\s,]+/);
  if (!words.every((word) => word.length >= 4 && ID_START.test(word))) return;
  const { items } = await client.listGates({ idPrefix: words[0], status: 'pending', limit: 1 });
  if (items[0]) throw misuse(`That also names gate ${shortId(items[0].id)}. Decide one gate at a time.`);
}

/** For a command that was typed without its slash. */
export function slashHint(text: string): string | null {
  const word = firstWord(withoutProgram(text))[0].toLowerCase();
  return isLiveWord(word) ? `Commands start with a slash here: /${word}.` : null;
}

/** "stop run-42" is one, and "stop the import" is an answer. */
async function isBareCommand(client: Holdpoint, text: string): Promise<boolean> {
  if (!slashHint(text)) return false;
  const bare = withoutProgram(text);
  if (bare !== text.trim() || (isLiveWord(bare) && !isCommand(bare))) return true;
  try {
    const command = parseLine(bare);
    if (!('task' in command) || !command.task) return !('gate' in command);
    const { key } = await resolveTask(client, command.task);
    return key === command.task || command.task.length >= 4;
  } catch (error) {
    if (error instanceof CommandError) return false;
    throw error;
  }
}

interface IdWord {
  word: string;
  isAlone: boolean;
  /** Nothing suggests that it begins a sentence, so however short it is, it may be the start of an id. */
  isMeant: boolean;
  /** Even if no gate has it, as when it is mistyped. */
  isIdLike: boolean;
}

function idWordOf(verb: string, rest: string): IdWord {
  const [typed, more] = firstWord(rest.replace(/^gate\s+/i, ''));
  const word = typed.toLowerCase().replace(/^\W+|\W{1,3}$/g, '');
  const isMixed = /^[a-z0-9]{4,}$/.test(word) && /\d/.test(word) && /[a-z]/.test(word);
  const isWholeId = ID_START.test(word) && [8, 24].includes(word.length);
  return {
    word,
    isAlone: !more,
    isMeant: !more || isCommand(verb) || /\d/.test(word),
    isIdLike: isMixed || (!more && (isWholeId || /^\d+$/.test(word))),
  };
}

async function otherGateIn(client: Holdpoint, gate: Gate, text: string, idWord?: IdWord) {
  const isMeant = (word: string) => word === idWord?.word && idWord.isMeant;
  const words = [...new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu))].filter(
    (word) => ID_START.test(word) && (word.length >= 4 || isMeant(word)),
  );
  // In a long history every short word starts some id, so those are sought only among the pending gates.
  const isTelling = (word: string) =>
    word.length >= 6 ||
    /\d[a-z]|[a-z]\d/.test(word) ||
    (isMeant(word) && (word.length >= 4 || !!idWord?.isAlone));
  while (words.length > 0) {
    const pages = await Promise.all(
      words
        .splice(0, LOOKUPS_AT_ONCE)
        .map(async (idPrefix) =>
          client.listGates({ idPrefix, status: isTelling(idPrefix) ? undefined : 'pending', limit: 2 }),
        ),
    );
    const other = pages.flatMap(({ items }) => items).find(({ id }) => id !== gate.id);
    if (other) return other;
  }
  return undefined;
}
