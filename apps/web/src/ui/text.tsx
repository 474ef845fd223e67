// Everything that a runner or a person wrote goes through here, so that nothing in it can hide.
import { type Line, line, quoted } from '@holdpoint/console';
import { Fragment, memo, type ReactNode } from 'react';

export const MASK = /(\[masked:[a-z][a-z0-9-]{0,39}\])/;

/** Wraps each match of a pattern that is one group. */
export const wrapping = (text: string, pattern: RegExp, className: string): ReactNode[] =>
  text.split(pattern).map((part, index) =>
    index % 2 ? (
      <span key={index} className={className}>
        {part}
      </span>
    ) : (
      part
    ),
  );

export function Spans({ of }: { of: Line }) {
  return of.map(({ text, style }, index) =>
    style ? (
      <span key={index} className={style}>
        {wrapping(text, MASK, 'mask')}
      </span>
    ) : (
      <Fragment key={index}>{wrapping(text, MASK, 'mask')}</Fragment>
    ),
  );
}

/** The lines of a text, without the bar that a terminal puts before them. */
export const linesOf = (text: string): Line[] => quoted(text).map((row) => row.slice(1));

/** For a parent that keeps white space. */
export function Lines({ of }: { of: Line[] }) {
  return of.map((row, index) => (
    <Fragment key={index}>
      {index > 0 && '\n'}
      <Spans of={row} />
    </Fragment>
  ));
}

/** Text that stays on one line, inside an element of the kind `as` if one is given. */
export function Text({ of, as }: { of: string; as?: 'code' | 'small' | 'strong' | 'p' | 'h1' }) {
  const Around = as ?? Fragment;
  return (
    <Around>
      <bdi>
        <Spans of={line(of)} />
      </bdi>
    </Around>
  );
}

/** Text of any number of lines. */
export const Prose = memo(function Prose({ of }: { of: string }) {
  return (
    <span className="prose">
      <Lines of={linesOf(of)} />
    </span>
  );
});

/** Someone's own words, set apart from ours. */
export function Quote({ of }: { of: string | null | undefined }) {
  return of ? (
    <blockquote>
      <Prose of={of} />
    </blockquote>
  ) : null;
}
