// One message, out of the cards that it gathers.
import { barredOf, clipped, type Notice } from '@holdpoint/cards';
import { cardHtml, link, listHtml, pageHtml } from './html';

export const CHOICES_PATH = '/settings/notifications';
const [MOST_CARDS, MOST_LINES] = [5, 20];
const [SUBJECT_UNITS, LINE_UNITS] = [160, 120];
const [OPEN, INBOX, CHOOSE] = ['Open in Holdpoint', 'Open the inbox', 'Choose what you are sent'];
const FOOTER = 'This may have been settled since. No link or reply decides anything.';
const RANKS = ['danger', 'waiting'];

const rankOf = ({ card }: Notice) => (RANKS.includes(card.tone) ? RANKS.indexOf(card.tone) : RANKS.length);

export function messageOf(gathered: Notice[], site: string) {
  // Danger first, so that a flood can push it out of neither the subject nor the cards.
  const notices = gathered.toSorted((one, other) => rankOf(one) - rankOf(other));
  const cards = notices.slice(0, MOST_CARDS).map(({ card, path }) => ({ card, url: site + path }));
  const others = notices.slice(MOST_CARDS);
  const rows = others
    .slice(0, MOST_LINES)
    .map(({ card, path }) => ({ text: clipped(card.summary, LINE_UNITS), url: site + path }));
  const title = `And ${others.length} more${others.length > rows.length ? `, of which the first ${rows.length}` : ''}:`;
  const count = notices.length > 1 ? `${notices.length} notices · ` : '';
  const choices = site + CHOICES_PATH;

  const texts = cards.map(({ card, url }) => [...card.blocks.map(barredOf), `${OPEN}: ${url}`].join('\n\n'));
  const boxes = cards.map(({ card, url }) => cardHtml(card, OPEN, url));
  if (others.length > 0) {
    texts.push([title, ...rows.map(({ text, url }) => `${text}\n${url}`), `${INBOX}: ${site}/`].join('\n\n'));
    boxes.push(listHtml(title, rows, INBOX, `${site}/`));
  }
  return {
    subject: clipped(count + notices[0]!.card.summary, SUBJECT_UNITS),
    text: [...texts, `${FOOTER}\n${CHOOSE}: ${choices}\n`].join(`\n\n${'─'.repeat(20)}\n\n`),
    html: pageHtml(boxes, `${FOOTER} ${link(CHOOSE, choices)}`),
  };
}
