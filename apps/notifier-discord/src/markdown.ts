// Discord takes nothing but markdown, so showing text literally comes down to escaping it.
import type { Block, Card, Line, Span } from '@holdpoint/cards';

/** Marks that count anywhere, then the colon of a URL or an emoji's name, then the dot of a link with no scheme. */
const MARKS = /[\\*_~`|[<@]|:(?=\/|[\w+-]+:)|\.(?=[a-z]+\/)/gi;
/** What opens a heading, a quote or a list. */
const LINE_MARK = /^(\s*)([#>+-])|^(\s*\d+)([.)])(?!\S)/;

export const escapeLine = (text: string): string =>
  text.replace(MARKS, '\\$&').replace(LINE_MARK, '$1$3\\$2$4');

export function markdownOf({ blocks, link, isPlain = false }: Card): string {
  const parts = blocks.map((block, at) => {
    // Two quotes in a row would run together, as if one person had said both.
    const gap = block.type === 'quote' && blocks[at - 1]?.type === 'quote' ? '\n' : '';
    return gap + blockOf(block, isPlain);
  });
  if (link) {
    // The angle brackets stop the preview.
    const address = `<${link.url.replace(/[\s<>()\\]/g, percentEncoded)}>`;
    parts.push(isPlain ? address : `[${escapeLine(link.label)}](${address})`);
  }
  return parts.join('\n').trim();
}

const percentEncoded = (character: string) =>
  Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');

function blockOf(block: Block, isPlain: boolean): string {
  switch (block.type) {
    case 'text':
      return block.lines.map((line) => (isPlain ? escapeLine(textOf(line)) : lineOf(line))).join('\n');
    case 'quote':
      return block.text
        .trimEnd()
        .split('\n')
        .map((line) => `> ${escapeLine(line)}`)
        .join('\n');
    case 'code': {
      // A fence has no escape. A zero-width space keeps backticks from joining into one.
      const text = block.text.replace(/`(?=`)/g, '`\u200b');
      return `\`\`\`${isPlain ? '' : (block.language ?? '')}\n${text}\n\`\`\``;
    }
  }
}

const textOf = (line: Line) => line.map(({ text }) => text).join('');

function lineOf(line: Line): string {
  const text = textOf(line).trim();
  // Discord has small grey text only for whole lines.
  if (text && line.every(({ style }) => style === 'faint')) return `-# ${escapeLine(text)}`;
  return runsOf(line).map(runOf).join('');
}

/** Joins neighbours that look alike: marks must not touch, and a URL must not hide from `MARKS` in two halves. */
function runsOf(line: Line): Span[] {
  const runs: Span[] = [];
  for (const span of line) {
    if (!span.text) continue;
    const style = shownStyle(span);
    const last = runs.at(-1);
    if (last && last.style === style) last.text += span.text;
    else runs.push({ text: span.text, style });
  }
  return runs;
}

/** Inline code has no escape either, so text with a backtick goes without. */
function shownStyle({ text, style }: Span): Span['style'] {
  const isShown = text.trim() && (style === 'strong' || (style === 'code' && !text.includes('`')));
  return isShown ? style : undefined;
}

function runOf({ text, style }: Span): string {
  if (style === 'code') return `\`${text}\``;
  return style === 'strong' ? `**${escapeLine(text)}**` : escapeLine(text);
}
