// What Telegram checks in a message, what it changes without a word, and what it brings to life.
import type { InlineKeyboardMarkup, MessageEntity } from 'grammy/types';
import { Violation } from './refusal';

const MOST_ENTITIES = 100;
const LIVE =
  /(?<!\w)[@#]\w+|(?<![\w/])\/[a-z]\w*(?![\w/])|\b[a-z]+:\/\/\S+|\b(?:[a-z0-9-]{1,63}\.)+(?:com|org|net|io|sh|md|py|me|dev|example)\b/gi;
const isCode = ({ type }: MessageEntity) => type === 'code' || type === 'pre';
const endOf = ({ offset, length }: MessageEntity) => offset + length;

export interface Content {
  text: string;
  entities: MessageEntity[];
}

export function checkedContent(text: string, entities: MessageEntity[] = [], limit: number): Content {
  if (/\p{Cs}/u.test(text)) throw new Violation('strings must be encoded in UTF-8');
  if ([...text].length > limit) throw new Violation('message is too long');
  if (/(?!\n)\p{Cc}|[\u2028-\u202e]/u.test(text))
    throw new Violation('the text has a character that would vanish');
  if (entities.length > MOST_ENTITIES) throw new Violation('ENTITIES_TOO_LONG');
  const splitsPair = (at: number) => /[\udc00-\udfff]/.test(text.charAt(at));
  for (const entity of entities) {
    if (entity.type === 'text_link' && !/[.:]/.test(new URL(entity.url).hostname))
      throw new Violation(`entity URL '${entity.url}' is invalid: Wrong HTTP URL`);
    const isInside = entity.offset >= 0 && entity.length > 0 && endOf(entity) <= text.length;
    const clashes = entities.some((other) => other !== entity && !mayMeet(entity, other));
    if (!isInside || clashes || splitsPair(entity.offset) || splitsPair(endOf(entity))) {
      throw new Violation(`can't parse entities: ${entity.type} at ${entity.offset}`);
    }
  }
  return { text, entities };
}

function mayMeet(a: MessageEntity, b: MessageEntity): boolean {
  if (endOf(a) <= b.offset || endOf(b) <= a.offset) return true;
  const holds = (outer: MessageEntity, inner: MessageEntity) =>
    outer.offset <= inner.offset &&
    endOf(inner) <= endOf(outer) &&
    (outer.type === 'blockquote' ? inner.type !== 'blockquote' : !isCode(outer) && !isCode(inner));
  return holds(a, b) || holds(b, a);
}

export function liveIn({ text, entities }: Content): string[] {
  const isInert = (at: number) =>
    entities.some((each) => isCode(each) && each.offset <= at && at < endOf(each));
  return [
    ...[...text.matchAll(LIVE)].flatMap(({ 0: word, index }) => (isInert(index) ? [] : [word])),
    ...entities.flatMap((entity) => (entity.type === 'text_link' ? [entity.url] : [])),
  ];
}

export function checkedButtons(
  markup: Partial<InlineKeyboardMarkup> = {},
): { label: string; data: string }[] {
  const rows = markup.inline_keyboard ?? [];
  if (rows.some(({ length }) => length > 8) || rows.flat().length > 100)
    throw new Violation('reply markup is too long');
  return rows.flat().map((button) => {
    const data = 'callback_data' in button ? button.callback_data : '';
    if (!data || Buffer.byteLength(data) > 64) throw new Violation('BUTTON_DATA_INVALID');
    if (!button.text.trim() || /\p{Cs}/u.test(button.text)) throw new Violation('text buttons are invalid');
    return { label: button.text, data };
  });
}
