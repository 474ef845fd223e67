// Cards as HTML that mail programs show alike: inline styles, and nothing to fetch.
import type { Block, Card, Span } from '@holdpoint/cards';

/** Five of these and a list stay under the 102 KB at which Gmail cuts a message off. */
const MOST_CARD_BYTES = 12_000;
const TONES = { waiting: '#f5a524', danger: '#b3202a', good: '#14693a', bad: '#b3202a', neutral: '#c6c6c2' };
const MONO = 'font-family:ui-monospace,Menlo,Consolas,monospace;font-size:13px';
const FAINT = 'color:#5f6168';
const KEEPS_LINES = 'margin:0 0 12px;white-space:pre-wrap';
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
/** What makes a URL, a host or an address. */
const LINK_JOINTS = /:(?=\/\/)|(?<=\w)[.@](?=\p{L}{2})/gu;

const escaped = (text: string) => text.replace(/[&<>"]/g, (sign) => ENTITIES[sign]!);

/** A mail program makes links of what looks like one within a run of text, so the runs are broken. */
const literal = (text: string) => escaped(text).replace(LINK_JOINTS, '<span>$&</span>');

function spanOf({ text, style }: Span): string {
  if (style === 'strong') return `<b>${literal(text)}</b>`;
  return style ? `<span style="${style === 'code' ? MONO : FAINT}">${literal(text)}</span>` : literal(text);
}

function blockOf(block: Block): string {
  if (block.type === 'text')
    return `<p style="margin:0 0 12px">${block.lines.map((line) => line.map(spanOf).join('')).join('<br>')}</p>`;
  // Not a blockquote, which mail programs fold away as an earlier message.
  return block.type === 'quote'
    ? `<div style="${KEEPS_LINES};padding-left:10px;border-left:3px solid #c6c6c2">${literal(block.text).replaceAll('\n', '<br>')}</div>`
    : `<pre style="${KEEPS_LINES};${MONO};padding:10px;border-radius:6px;background:#f2f2f0">\n${literal(block.text)}</pre>`;
}

const blocksOf = ({ blocks }: Card) => blocks.map(blockOf).join('\n');
export const fits = (card: Card): boolean => Buffer.byteLength(blocksOf(card)) <= MOST_CARD_BYTES;

const box = (tone: Card['tone'], inside: string) =>
  `<div style="margin:0 0 16px;padding:16px;border:1px solid #e3e3e0;border-top:4px solid ${TONES[tone]};border-radius:8px;background:#fff">${inside}</div>`;

export const link = (label: string, url: string) =>
  `<a href="${escaped(url)}" style="color:#2f54c8">${escaped(label)}</a>`;

const button = (label: string, url: string) =>
  `<a href="${escaped(url)}" style="display:inline-block;padding:12px 18px;border-radius:8px;background:#2f54c8;color:#fff;font-weight:600;text-decoration:none">${escaped(label)}</a>`;

export const cardHtml = (card: Card, label: string, url: string) =>
  box(card.tone, blocksOf(card) + button(label, url));

export const listHtml = (title: string, rows: { text: string; url: string }[], label: string, url: string) =>
  box(
    'neutral',
    [
      `<p style="margin:0 0 12px"><b>${escaped(title)}</b></p>`,
      ...rows.map((row) => `<p style="margin:0 0 12px">${literal(row.text)} ${link('Open', row.url)}</p>`),
      button(label, url),
    ].join('\n'),
  );

export const pageHtml = (boxes: string[], footer: string) => `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="format-detection" content="telephone=no, date=no, address=no, email=no, url=no"><title>Holdpoint</title></head>
<body style="margin:0;background:#f7f7f6">
<div style="max-width:640px;margin:0 auto;padding:12px;color:#1c1d20;font:15px/1.5 -apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif;overflow-wrap:anywhere;word-break:break-word">
${boxes.join('\n')}
<p style="margin:0 4px;font-size:13px;${FAINT}">${footer}</p>
</div></body></html>`;
