// Cutting and splitting. Only the platform knows what fits, since only it knows how much its escaping adds.
import type { Block, Card } from './model';
import { faint, paragraph, startOf, words } from './text';

type Fits = (card: Card) => boolean;

/** A block that may be cut: to `most` units even where there is room, so that a card stays readable. */
export type Part = Block & { most?: number };

const LEAST_ROOM = 40;
export const MOST_ROOM = 4000;

/** The largest number in the range that passes, or the smallest if none does. */
export function largest(low: number, high: number, passes: (size: number) => boolean): number {
  if (passes(high)) return high;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle;
    else high = middle;
  }
  return low;
}

/** Gives each part the same room, so a short command is never pushed out by a long reason. */
export function cutTo(parts: Part[], room: number): { blocks: Block[]; isCut: boolean } {
  let isCut = false;
  const blocks = parts.flatMap(({ most = room, ...block }): Block[] => {
    if (block.type === 'text' || block.text.length <= Math.min(most, room)) return [block];
    isCut = true;
    const start = startOf(block.text, Math.min(most, room));
    const missing = (block.text.length - start.length).toLocaleString('en');
    return [{ ...block, text: `${start}…` }, ...paragraph(words(faint(`✂ Cut: ${missing} more characters`)))];
  });
  return { blocks, isCut };
}

export const uncut = (parts: Part[]): Block[] => parts.map(({ most: _most, ...block }) => block);

/** The most room that `parts` can have in the card that `cardOf` puts round them. */
export const roomFor = (
  parts: Part[],
  cardOf: (blocks: Block[]) => Card,
  fits: Fits,
  most = MOST_ROOM,
): number => largest(LEAST_ROOM, most, (room) => fits(cardOf(cutTo(parts, room).blocks)));

export const fitted = (parts: Part[], cardOf: (blocks: Block[]) => Card, fits: Fits): Card =>
  cardOf(cutTo(parts, roomFor(parts, cardOf, fits)).blocks);

const sizeOf = (block: Block) => (block.type === 'text' ? block.lines.length : block.text.length);

function split(block: Block, size: number): [Block, Block] {
  if (block.type === 'text') {
    return [
      { ...block, lines: block.lines.slice(0, size) },
      { ...block, lines: block.lines.slice(size) },
    ];
  }
  const start = startOf(block.text, size);
  // Never blank on either side, which a platform would refuse.
  const rest = block.text.slice(start.length);
  return [
    { ...block, text: start.trim() ? start : `${start}…` },
    { ...block, text: rest.trim() || !rest ? rest : `…${rest}` },
  ];
}

/** Lays blocks out on at most `most` pages, losing nothing. `isWhole` is false if they needed more. */
export function paginate(
  blocks: Block[],
  fits: (page: Block[]) => boolean,
  most: number,
): { pages: Block[][]; isWhole: boolean } {
  const pages: Block[][] = [];
  const left = [...blocks];
  while (left.length > 0 && pages.length < most) {
    const page: Block[] = [];
    for (let block = left.shift(); block; block = left.shift()) {
      const whole = block;
      const isRoomFor = (size: number) => fits([...page, split(whole, size)[0]]);
      const least = block.type === 'text' ? 1 : Math.min(LEAST_ROOM, sizeOf(block));
      if (page.length > 0 && !isRoomFor(least)) {
        left.unshift(block);
        break;
      }
      const [head, rest] = split(block, largest(least, Math.min(sizeOf(block), MOST_ROOM), isRoomFor));
      page.push(head);
      if (sizeOf(rest) === 0) continue;
      left.unshift(rest);
      break;
    }
    pages.push(page);
  }
  return { pages, isWhole: left.length === 0 };
}
