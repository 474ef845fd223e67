// A card is a message's own text, not an embed. An embed holds twice as much, but a reader's setting or a
// moderator can hide it and leave the buttons, and nobody may approve what they cannot see.
import type {
  APIModalInteractionResponseCallbackData,
  RESTPostAPIChannelMessageJSONBody,
} from '@discordjs/core';
import type { Button, Card, Form, Upload } from '@holdpoint/cards';
import { escapeLine, markdownOf } from './markdown';

export const MAX_ROWS = 5;
const MAX_CONTENT = 2000;
const MAX_TYPED = 4000;

// As numbers, so that measuring a card does not load Discord's libraries.
export const FLAG = { noPreviews: 4, ephemeral: 64, silent: 4096 } as const;
const COMPONENT = { row: 1, button: 2, textInput: 4, label: 18 } as const;
const BUTTON_STYLE = { plain: 2, primary: 3, danger: 4 } as const;
const PARAGRAPH = 2;

export type Message = Required<
  Pick<RESTPostAPIChannelMessageJSONBody, 'content' | 'components' | 'allowed_mentions' | 'flags'>
>;

/** An edit does not inherit this, so every call carries it. */
export const NO_MENTIONS = { allowed_mentions: { parse: [], replied_user: false } };

export function fits(card: Card): boolean {
  // Spares escaping a megabyte only to measure it.
  if (card.blocks.some((block) => block.type !== 'text' && block.text.length > MAX_CONTENT)) return false;
  return card.buttons.length <= MAX_ROWS && markdownOf(card).length <= MAX_CONTENT;
}

/** Only a card's last line before its link counts, as the words above it may be anyone's. */
export function isOpenCardWith(
  gateTag: string,
  { content = '', components = [] }: Partial<Message>,
): boolean {
  const last = content.split('\n').findLast((line) => !/^[[<]/.test(line));
  return components.length > 0 && last?.replace(/^-# /, '') === escapeLine(gateTag);
}

export const renderCard = (card: Card): Message => messageOf(markdownOf(card), card.buttons);

export const renderLine = (text: string): Message => messageOf(escapeLine(text));

/** The text above some files: as many of their captions as fit. Each file has its own as alternative text too. */
export function renderCaptions(files: Upload[]): Message {
  const lines = files.map(({ caption }) => escapeLine(caption));
  while (lines.join('\n').length > MAX_CONTENT) lines.pop();
  return messageOf(lines.join('\n'));
}

const messageOf = (content: string, rows: Button[][] = []): Message => ({
  content,
  components: rows.map((row) => ({
    type: COMPONENT.row,
    components: row.map(({ label, data, style }) => ({
      type: COMPONENT.button,
      style: BUTTON_STYLE[style ?? 'plain'],
      label,
      custom_id: data,
    })),
  })),
  flags: FLAG.noPreviews,
  ...NO_MENTIONS,
});

/** The modal carries its button's data, so it outlives a restart as the button does. */
export const renderForm = (
  { title, label }: Form,
  data: string,
): APIModalInteractionResponseCallbackData => ({
  custom_id: data,
  title,
  components: [
    {
      type: COMPONENT.label,
      label,
      component: {
        type: COMPONENT.textInput,
        custom_id: 'typed',
        style: PARAGRAPH,
        required: true,
        max_length: MAX_TYPED,
      },
    },
  ],
});
