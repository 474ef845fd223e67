// Parsers for options that take a time.
import { InvalidArgumentError } from 'commander';
import { duration } from './options';

/** A day, a time with its zone, or how long ago or ahead. A day alone means its start or its end, in UTC. */
const time =
  (timeOfDay: string, isAhead = false) =>
  (text: string) => {
    if (/^\d{1,6}[smhd]$/.test(text))
      return new Date(Math.max(0, Date.now() + duration(text) * (isAhead ? 1000 : -1000))).toISOString();
    const [, day, rest = ` ${timeOfDay}Z`] =
      /^(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z| UTC|[+-]\d\d:\d\d))?$/i.exec(text) ?? [];
    const date = new Date(`${day}T${rest.slice(1).toUpperCase().replace(' UTC', 'Z')}`);
    // JavaScript would read February 30 as a day in March.
    if (date.getTime() >= 0 && new Date(day!).toJSON().startsWith(day!)) return date.toISOString();
    throw new InvalidArgumentError(
      `Give a day such as 2026-01-31, a time with its zone such as 2026-01-31T09:00Z, or how long ${isAhead ? 'from now' : 'ago'}, such as 2h or 90d.`,
    );
  };
export const [since, until] = [time('00:00'), time('23:59:59.999')];
export const [atAhead, untilAhead] = [time('00:00', true), time('23:59:59.999', true)];
