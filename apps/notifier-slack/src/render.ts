// mrkdwn has no escape for `*`, `_` or a backtick, so nothing here uses it. Rich text and plain text are literal.
import type { Block, Button, Card, Line, Span } from '@holdpoint/cards';
import type {
  ActionsBlock,
  PlainTextElement,
  RichTextBlock,
  RichTextBlockElement,
  RichTextText,
  SectionBlock,
} from '@slack/web-api';

const MAX_BLOCKS = 50;
const MAX_SECTION = 3000;
/** Slack's own total is undocumented. It has refused 11,341 characters. */
const MAX_TOTAL = 10_000;

const STYLES = { strong: { bold: true }, faint: { italic: true }, code: { code: true } };

export interface Message {
  /** Only for pushes and screen readers. */
  text: string;
  blocks: (RichTextBlock | SectionBlock | ActionsBlock)[];
  parse: 'none';
}

/** No block has an id: Slack then makes the fresh ones that each edit needs. */
export function render(card: Card): Message {
  const body = card.isPlain ? plainBody(card) : richBody(card);
  return { text: escape(card.summary), blocks: [...body, ...card.buttons.map(actions)], parse: 'none' };
}

/** Slack will not edit a message of only rich text into one with none. This is plain text in rich text's blocks. */
export function asRichText(message: Message): Message {
  const blocks = message.blocks.map((block): Message['blocks'][number] =>
    block.type === 'section'
      ? {
          type: 'rich_text',
          elements: [{ type: 'rich_text_section', elements: [inline({ text: block.text?.text ?? '' })] }],
        }
      : block,
  );
  return { ...message, blocks };
}

export function fits(card: Card): boolean {
  const { text, blocks } = render(card);
  return blocks.length <= MAX_BLOCKS && text.length + storedLength(blocks) <= MAX_TOTAL;
}

/** Without `emoji: false`, Slack would turn `:x:` into a picture. */
export const plainText = (text: string): PlainTextElement => ({ type: 'plain_text', text, emoji: false });

function richBody({ blocks, link }: Card): RichTextBlock[] {
  const paragraphs = blocks.map(paragraph);
  if (link)
    paragraphs.push({
      type: 'rich_text_section',
      elements: [{ type: 'link', url: link.url, text: link.label }],
    });
  return paragraphs.map((each) => ({ type: 'rich_text', elements: [each] }));
}

function paragraph(block: Block): RichTextBlockElement {
  switch (block.type) {
    case 'text':
      return { type: 'rich_text_section', elements: spansOf(block.lines).map(inline) };
    case 'quote':
      return { type: 'rich_text_quote', elements: [inline(block)] };
    case 'code':
      return { type: 'rich_text_preformatted', elements: [inline(block)], language: block.language };
  }
}

const spansOf = (lines: Line[]): Span[] =>
  lines.flatMap((line, index) => (index > 0 ? [{ text: '\n' }, ...line] : line)).filter(({ text }) => text);

const inline = ({ text, style }: Span): RichTextText => ({
  type: 'text',
  text,
  style: style && STYLES[style],
});

function plainBody({ blocks, link }: Card): SectionBlock[] {
  const texts = blocks.flatMap((block) =>
    block.type === 'text'
      ? sections(spansOf(block.lines).reduce((all, { text }) => all + text, ''))
      : sections(block.text, '│ '),
  );
  if (link) texts.push(`${link.label}: ${link.url}`);
  return texts.map((text) => ({ type: 'section', text: plainText(text), expand: true }));
}

/** Halves text until each part fits a section. `margin` keeps someone else's line from passing for one of ours. */
function sections(text: string, margin = ''): string[] {
  const shown = text.replace(/^/gm, margin);
  if (escape(shown).length <= MAX_SECTION) return [shown];
  const points = [...text];
  const half = points.length >> 1;
  return [points.slice(0, half), points.slice(half)].flatMap((part) => sections(part.join(''), margin));
}

const actions = (row: Button[]): ActionsBlock => ({
  type: 'actions',
  elements: row.map(({ label, data, style }) => ({
    type: 'button',
    text: plainText(label),
    action_id: data,
    value: data,
    style,
  })),
});

const escape = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Slack measures text with these three escaped, also where we send them as they are. */
function storedLength(value: unknown, field = ''): number {
  if (typeof value === 'string') return ['text', 'url', 'value'].includes(field) ? escape(value).length : 0;
  if (typeof value !== 'object' || value === null) return 0;
  return Object.entries(value).reduce((sum, [key, each]) => sum + storedLength(each, key), 0);
}
