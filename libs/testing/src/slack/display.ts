// What a Slack client would show of a message, and what in it would come alive.
import type { Block, Inline, TextObject } from './block-kit';

export interface Content {
  /** With blocks it shows only in a push, but a mention in it still pings. */
  text: string;
  blocks: Block[];
  /** Bare addresses and names in `text` become links and mentions. */
  isParsed: boolean;
  /** Links get previews. */
  unfurls: boolean;
}

export interface Display {
  text: string;
  live: string[];
  buttons: { label: string; data: string; actionId: string; blockId?: string }[];
}

export function display({ text, blocks, isParsed, unfurls }: Content): Display {
  const live: string[] = [];
  const fallback = showMrkdwn(text, isParsed, live);
  const lines = blocks.length > 0 ? blocks.flatMap((block) => showBlock(block, live)) : [fallback];
  const previews = unfurls ? live.filter((each) => /^https?:/.test(each)) : [];
  return {
    text: lines.join('\n'),
    live: [...live, ...previews.map((url) => `preview of ${url}`)],
    buttons: blocks.flatMap((block) =>
      (block.type === 'actions' ? block.elements : []).map((button) => ({
        label: showText(button.text, live),
        data: button.value ?? '',
        actionId: button.action_id,
        blockId: block.block_id,
      })),
    ),
  };
}

function showBlock(block: Block, live: string[]): string[] {
  switch (block.type) {
    case 'header':
      return [showText(block.text, live)];
    case 'section':
      return [block.text, ...(block.fields ?? [])].map((each) => showText(each, live));
    case 'context':
      return [block.elements.map((each) => showText(each, live)).join(' ')];
    case 'rich_text':
      return block.elements.map(({ elements }) => elements.map((each) => showInline(each, live)).join(''));
    default:
      return [];
  }
}

function showInline(inline: Inline, live: string[]): string {
  if (inline.type === 'text') return inline.text;
  if (inline.type === 'link') {
    live.push(inline.url);
    return inline.text ?? inline.url;
  }
  const mention = `@${inline.type === 'user' ? inline.user_id : inline.range}`;
  live.push(mention);
  return mention;
}

function showText(object: TextObject, live: string[]): string {
  const shown = object.type === 'mrkdwn' ? showMrkdwn(object.text, !object.verbatim, live) : object.text;
  const keepsColons = object.type === 'plain_text' && object.emoji === false;
  return keepsColons ? shown : shown.replace(/:[a-z_+-]+:/g, '🙂');
}

function showMrkdwn(text: string, isParsed: boolean, live: string[]): string {
  const bare = text.replace(/<[^<>]*>/g, ' ').match(/https?:\/\/\S+|(?<!\w)@\w+/g);
  if (isParsed && bare) live.push(...bare);
  return text
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) => {
      live.push(unescape(target).replace(/^!/, '@'));
      return label ?? target;
    })
    .replace(/```|(?<!\w)([*_~`])(.+?)\1(?!\w)/g, '$2')
    .replace(/&(amp|lt|gt);/g, unescape);
}

const unescape = (text: string) =>
  text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
