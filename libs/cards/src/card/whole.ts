// What Show all and Payload deliver.
import { shortId } from '@holdpoint/console';
import { type Gate, writeJson } from '@holdpoint/contracts';
import type { Upload } from '../platform';
import { paginate, uncut } from './fit';
import { type Layout, gateTag } from './gate-card';
import type { Block, Card } from './model';
import { requestParts } from './request';
import { barredOf, paragraph, strong, visible, words } from './text';

export type Detail = 'whole' | 'payload';

/** Past this a file is easier to read, and does not bury the chat. */
const MOST_PAGES = 5;
const TITLES: Record<Detail, string> = { whole: 'the whole request', payload: 'the masked payload' };

function blocksOf(gate: Gate, detail: Detail): Block[] {
  if (detail === 'payload') return [{ type: 'code', language: 'json', text: visible(writeJson(gate.ask)) }];
  return uncut(requestParts(gate));
}

/** Messages, or one file. */
export function detailOf(gate: Gate, detail: Detail, layout: Layout): (Card | Upload)[] {
  const title = `${gateTag(gate.id)}: ${TITLES[detail]}`;
  const pageOf = (blocks: Block[], place: string): Card => ({
    summary: title + place,
    tone: 'neutral',
    blocks: [...paragraph(words(strong(title + place))), ...blocks],
    buttons: [],
  });
  const blocks = blocksOf(gate, detail);
  const fits = (page: Block[]) => layout.fits(pageOf(page, ` (${MOST_PAGES} of ${MOST_PAGES})`));
  const { pages, isWhole } = paginate(blocks, fits, MOST_PAGES);
  if (isWhole)
    return pages.map((page, index) =>
      pageOf(page, pages.length > 1 ? ` (${index + 1} of ${pages.length})` : ''),
    );

  const bytes = Buffer.from(`${title}\n\n${blocks.map(barredOf).join('\n')}\n`);
  return [{ name: `gate-${shortId(gate.id)}-${detail}.txt`, type: 'text/plain', bytes, caption: title }];
}
