import type { LoggedEvent } from '@holdpoint/client';
import { BAR, eventLines, type Line, line, shortId } from '@holdpoint/console';
import { memo, type ReactNode } from 'react';
import { Link } from 'wouter';
import { gatePath } from '../api/client';
import type { Pages } from '../api/queries';
import { Awaited, Chip, More } from '../ui/parts';
import { Lines, Spans } from '../ui/text';
import { Ago } from '../ui/time';
import { summaryOf } from './words';

type Within = 'gate' | 'task';

interface Props {
  of: Pages<LoggedEvent>;
  within: Within;
  /** Entries that are no events, newest first. Each goes where its time puts it. */
  others?: { time: string; entry: ReactNode }[];
}

/** Newest first. */
export function Timeline({ of, within, others = [] }: Props) {
  if (!of.items) return <Awaited error={of.error} />;
  const left = [...others];
  const since = (time: string) =>
    left.splice(0, left.filter((each) => each.time > time).length).map(({ entry }) => entry);
  return (
    <>
      <ol className="timeline">
        {of.items.flatMap((event) => [
          ...since(event.time),
          <Entry key={event.position} event={event} within={within} />,
        ])}
        {!of.hasNextPage && since('')}
      </ol>
      <More of={of}>Show earlier</More>
    </>
  );
}

/** The console's own words, less the time and the subject that start its line. */
function told(event: LoggedEvent, within: Within): { what: Line; quote: Line[]; isSystem: boolean } | null {
  if (event.type === 'holdpoint.card.reported.v1') {
    const { to, platform, status } = event.data.delivery;
    return { what: line(`card for ${to} on ${platform}: ${status}`), quote: [], isSystem: true };
  }
  if (event.type === 'holdpoint.gate.requested.v1') {
    const asked = `asked by agent ${event.data.agent}`;
    const what = within === 'gate' ? line(asked) : [...line(`${asked}: `), ...summaryOf(event.data)];
    return { what, quote: [], isSystem: false };
  }
  const [first, ...quote] = event.type ? eventLines(event) : [];
  if (!first) return null;
  const words = first.filter(({ continuation }) => continuation === undefined);
  const startsWithSubject = /^(gate|task) $/.test(words[0]?.text ?? '');
  return {
    what: startsWithSubject ? words.slice(3) : words,
    quote: quote.map((row) => row.slice(row.indexOf(BAR) + 1)),
    isSystem: first.some(({ text, continuation }) => continuation !== undefined && text.startsWith('System')),
  };
}

const Entry = memo(function Entry({ event, within }: { event: LoggedEvent; within: Within }) {
  const said = told(event, within);
  if (!said) return null;
  const { subject, data } = event;
  const tone = said.what.find(({ style }) => style === 'good' || style === 'bad')?.style;
  return (
    <li className={tone && `dot-${tone}`}>
      <p>
        {said.isSystem && <Chip>System</Chip>}{' '}
        {within === 'task' &&
          ('callId' in data ? (
            <Link href={gatePath({ id: subject, task: data.task })}>Gate {shortId(subject)}</Link>
          ) : (
            'task' in data &&
            subject === data.task.id &&
            (event.type === 'holdpoint.lasting-grant.given.v1' ? 'Lasting' : 'The task')
          ))}{' '}
        <Spans of={said.what} />
      </p>
      <small>
        <Ago time={event.time} />
      </small>
      {said.quote.length > 0 && (
        <blockquote className="prose">
          <Lines of={said.quote} />
        </blockquote>
      )}
    </li>
  );
});
