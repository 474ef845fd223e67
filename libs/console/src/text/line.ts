import { type Span, type Style, styled } from './escape';

export type Line = Span[];
/** A string is escaped. What is absent is skipped, so that a part can be conditional. */
export type Part = string | Line | false | null | undefined;

export const line = (...parts: Part[]): Line =>
  parts.flatMap((part) => (typeof part === 'string' ? styled(undefined, part) : part || []));

const styler = (style: Style) => (text: string) => styled(style, text);
export const strong = styler('strong');
export const faint = styler('faint');
export const code = styler('code');
export const good = styler('good');
export const bad = styler('bad');
export const warning = styler('warning');

export const textOf = (spans: Line): string => spans.map(({ text }) => text).join('');

export const joined = (parts: Part[], separator: Part): Line =>
  parts.filter(Boolean).flatMap((part, index) => line(index > 0 && separator, part));

/** Ids are random from their first character, so eight of them are plenty to tell two apart. */
export const SHOWN_ID_LENGTH = 8;
export const shortId = (id: string): string => id.slice(0, SHOWN_ID_LENGTH);
export const idOf = (thing: { id: string }): Line => styled('id', shortId(thing.id));

export const numeral = (number: number): string => number.toLocaleString('en-US');
export const amount = (number: number, noun: string): string =>
  `${numeral(number)} ${noun}${number === 1 ? '' : 's'}`;
export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;
