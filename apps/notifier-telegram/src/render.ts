// A card as text with entities. No parse mode is used, so there is no markup for anyone's text to break out of.
import { barredOf, type Block, type Card, type Span } from '@holdpoint/cards';
import type { InlineKeyboardButton, MessageEntity } from 'grammy/types';

const MOST_UNITS = 4096;
/** Telegram drops the entities past this, and the text that they kept inert would come alive. */
const MOST_ENTITIES = 100;
const MOST_LIVE_WORDS = 20;
/** Telegram has no switch for these: a mention, tag, command, address or phone number is live unless it is code. */
const LIVE =
  /[@#][\p{L}\p{N}_]|\$[A-Z]|(?<![\p{L}\p{N}_])\/\w|:\/\/|[^.\d]\.[\p{L}\d]{2}|\d\.\p{L}{2}|\d\.\d{1,3}\.\d|\+\d/u;
const STYLES = { strong: 'bold', faint: 'italic', code: 'code' } as const;
const BUTTON_STYLES = { primary: 'success', danger: 'danger' } as const;

type Look =
  | { type: 'bold' | 'italic' | 'code' | 'blockquote' }
  | { type: 'pre'; language?: string }
  | { type: 'text_link'; url: string };

class Formatted {
  text = '';
  readonly entities: MessageEntity[] = [];

  add(text: string, look?: Look): void {
    this.within(look, () => (this.text += text));
  }

  within(look: Look | undefined, write: () => unknown): void {
    const [offset, place] = [this.text.length, this.entities.length];
    write();
    const length = this.text.length - offset;
    if (look && length > 0) this.entities.splice(place, 0, { ...look, offset, length });
  }

  /** Code cannot be inside bold or italic, so the style stops round each live word. */
  addInert({ text, style }: Span): void {
    const look = style && { type: STYLES[style] };
    let at = 0;
    for (const { 0: word, index } of style === 'code' ? [] : liveWords(text)) {
      this.add(text.slice(at, index), look);
      this.add(word, { type: 'code' });
      at = index + word.length;
    }
    this.add(text.slice(at), look);
  }

  addBlock(block: Block): void {
    if (this.text) this.add('\n');
    if (block.type === 'code') return this.add(block.text, { type: 'pre', language: block.language });
    if (block.type === 'quote') {
      return liveWords(block.text).length > MOST_LIVE_WORDS
        ? this.add(block.text, { type: 'pre' })
        : this.within({ type: 'blockquote' }, () => this.addInert(block));
    }
    block.lines.forEach((line, index) => {
      if (index > 0) this.add('\n');
      line.forEach((span) => this.addInert(span));
    });
  }
}

const liveWords = (text: string) => [...text.matchAll(/\S+/g)].filter(([word]) => LIVE.test(word));

export function render({ blocks, link, buttons, isPlain }: Card) {
  const formatted = new Formatted();
  if (isPlain) formatted.add(blocks.map(barredOf).join('\n'), { type: 'pre' });
  else blocks.forEach((block) => formatted.addBlock(block));
  if (link && !isPlain) {
    formatted.add(blocks.at(-1)?.type === 'text' ? ' · ' : '\n');
    // Telegram refuses the whole message if a link's host has no dot and is no IPv6 address.
    if (/[.:]/.test(new URL(link.url).hostname))
      formatted.add(link.label, { type: 'text_link', url: link.url });
    else formatted.add(link.url, { type: 'code' });
  }
  const keyboard = buttons.map((row) =>
    row.map(({ label, data, style }): InlineKeyboardButton => ({
      text: label,
      callback_data: data,
      style: style && !isPlain ? BUTTON_STYLES[style] : undefined,
    })),
  );
  return {
    text: formatted.text,
    entities: formatted.entities,
    link_preview_options: { is_disabled: true },
    reply_markup: keyboard.length > 0 ? { inline_keyboard: keyboard } : undefined,
  };
}

export function fits(card: Card): boolean {
  const { text, entities } = render(card);
  return text.length <= MOST_UNITS && entities.length <= MOST_ENTITIES;
}

export function captionOf(text: string): { caption: string; caption_entities: MessageEntity[] } {
  const formatted = new Formatted();
  formatted.addInert({ text });
  return { caption: formatted.text, caption_entities: formatted.entities };
}
