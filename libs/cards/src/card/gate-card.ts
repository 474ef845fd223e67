import { createHash } from 'node:crypto';
import { askSummary, shortId, textOf } from '@holdpoint/console';
import { type Absence, canonicalJson, type Gate } from '@holdpoint/contracts';
import type { Platform } from '../platform';
import { buttonsOf, FRESH_VIEW, type View } from './buttons';
import { cutTo, fitted, largest, MOST_ROOM, roomFor, uncut } from './fit';
import { alarmOf, heading, headline } from './heading';
import type { Block, Card } from './model';
import { requestParts } from './request';
import { awayLine, endingLine, endingParts, grantLines, toneOf, waitingParts } from './standing';
import { clipped, faint, paragraph, strong, words } from './text';

/** With no `buttonRows`, a card has no buttons. */
export type Layout = Pick<Platform, 'fits' | 'buttonRows'>;

export interface Shown {
  gate: Gate;
  url: string | null;
  away?: Absence[];
}

export const SUMMARY_UNITS = 200;
export const WHOLE_FAILED = 'The rest could not be sent here. Read it and decide on the web or in the CLI.';
export const GRANT_TOO_LONG =
  'What a grant would cover is too long to show here. Give it on the web or in the CLI.';
const MOST_FOR_GRANT = 1000;
const PLAIN_ROOM = 300;
const LEAST_FOR_NAMES = 30;
const NOTE_ROOM = 200;
/** Stands in for the longest ending while the request is cut, so that the request never has to change. */
const ROOM_FOR_ENDING: Block[] = [
  ...paragraph(words('x'.repeat(400))),
  { type: 'quote', text: 'x'.repeat(NOTE_ROOM) },
  ...paragraph(words('x'.repeat(40))),
];

export const hashOf = (value: unknown): string =>
  createHash('sha256').update(canonicalJson(value)).digest('hex');
export const linkTo = (url: string | null): Card['link'] =>
  url ? { label: 'Open in Holdpoint', url } : undefined;
/** Every card of a gate has it, also to tell two alike apart. */
export const gateTag = (gateId: string): string => `Gate ${shortId(gateId)}`;

/** The request as it is cut for this platform. It is the same in every state of the gate. */
function requestOf(shown: Shown, isPlain: boolean, layout: Layout) {
  const { gate } = shown;
  const request = cutRequest(shown, isPlain, layout);
  const isGrantCut =
    !!gate.grantOffer && (!request.fits || grantLines(gate).map(textOf).join('').length > MOST_FOR_GRANT);
  const offered = isGrantCut ? { ...gate, grantOffer: null } : gate;
  return {
    ...(isGrantCut ? cutRequest({ ...shown, gate: offered }, isPlain, layout) : request),
    offered,
    isGrantCut,
  };
}

function cutRequest({ gate, url }: Shown, isPlain: boolean, layout: Layout) {
  const parts = requestParts(gate);
  const asked: Gate = { ...gate, status: 'pending' };
  const [top, buttons] = [
    heading(asked),
    layout.buttonRows ? buttonsOf(asked, FRESH_VIEW, false, layout.buttonRows) : [],
  ];
  const cardOf = (blocks: Block[]): Card => ({
    summary: '&'.repeat(SUMMARY_UNITS),
    tone: 'waiting',
    blocks: [...top, ...blocks, ...paragraph(...grantLines(gate)), ...ROOM_FOR_ENDING],
    link: linkTo(url),
    buttons,
    isPlain,
  });
  const room = roomFor(parts, cardOf, (card) => layout.fits(card), isPlain ? PLAIN_ROOM : MOST_ROOM);
  const cut = cutTo(parts, room);
  return { parts, ...cut, fits: layout.fits(cardOf(cut.blocks)) };
}

/** Whether someone who sees this view has seen all of the request, and a hash of what they saw. */
export function sightOf(
  shown: Shown,
  view: View,
  layout: Layout,
): { isPartial: boolean; isGrantCut: boolean; shownHash: string } {
  const { parts, blocks, isCut, isGrantCut } = requestOf(shown, view.isPlain, layout);
  const seen = isCut && view.isWholeShown ? uncut(parts) : blocks;
  return {
    isPartial: isCut && !view.isWholeShown,
    isGrantCut,
    shownHash: hashOf([heading(shown.gate), seen]),
  };
}

export function gateCard(shown: Shown, view: View, layout: Layout): Card {
  const { gate, url } = shown;
  const { blocks, isCut, offered, isGrantCut } = requestOf(shown, view.isPlain, layout);
  const isPending = gate.status === 'pending';
  const isPartial = isCut && !view.isWholeShown;
  const buttons =
    isPending && layout.buttonRows ? buttonsOf(offered, view, isPartial, layout.buttonRows) : [];
  const offersGrant = buttons.flat().some(({ data }) => data.startsWith('grant:'));
  const howToRead =
    view.hasWholeFailed || !layout.buttonRows
      ? WHOLE_FAILED
      : 'Tap Show all to read the rest before you decide.';
  const ending = (units: number) =>
    isPending
      ? waitingParts(
          gate,
          units,
          awayLine(shown.away, units),
          isPartial && words(strong('This is not all of it.'), ` ${howToRead}`),
          isCut && !isPartial && words(faint('The whole request is below.')),
          ...(offersGrant ? grantLines(gate) : []),
          isGrantCut && !isPartial && words(faint(GRANT_TOO_LONG)),
        )
      : endingParts(gate, units);
  const top = heading(gate);
  const summary = summaryOf(gate);
  const cardOf = (end: Block[]): Card => ({
    summary,
    tone: toneOf(gate),
    blocks: [...top, ...blocks, ...end, ...paragraph(words(faint(gateTag(gate.id))))],
    link: linkTo(url),
    buttons,
    isPlain: view.isPlain,
  });
  // Voters and reasons get the room that the request leaves.
  const units = largest(LEAST_FOR_NAMES, MOST_ROOM, (each) =>
    layout.fits(cardOf(cutTo(ending(each), NOTE_ROOM).blocks)),
  );
  return fitted(ending(units), cardOf, (card) => layout.fits(card));
}

function summaryOf(gate: Gate): string {
  const lead = gate.status === 'pending' ? (alarmOf(gate) ?? 'Approval needed') : endingLine(gate)[0]?.text;
  const gist = textOf(askSummary(gate.ask, SUMMARY_UNITS).slice(1));
  return clipped(`${lead} · ${headline(gate)}: ${gist}`, SUMMARY_UNITS);
}

export function collapsedCard({ gate, url }: Shown): Card {
  return {
    summary: summaryOf(gate),
    tone: toneOf(gate),
    blocks: paragraph([...endingLine(gate), faint(` · ${headline(gate)} · ${gateTag(gate.id)}`)]),
    link: linkTo(url),
    buttons: [],
  };
}
