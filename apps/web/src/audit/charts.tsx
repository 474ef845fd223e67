import { lengthOfTime } from '@holdpoint/console';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { client } from '../api/client';
import { Toggle } from '../gate/block';
import { Pruned } from '../history/pruned';
import { Awaited, Callout } from '../ui/parts';
import {
  byPeriod,
  type Figures,
  figuresOf,
  type Sample,
  sampleOf,
  sampleOfErased,
  startsOf,
} from './figures';

const MOST_GATES = 10_000;
const RANGES = { '24 hours': ['hour', 24], '7 days': ['day', 7], '30 days': ['day', 30] } as const;
type Range = keyof typeof RANGES;

interface Measure {
  title: string;
  about: string;
  /** A bar's parts from the bottom up, by their class. */
  parts: (figures: Figures) => Record<string, number | null>;
  format: (value: number) => string;
  /** The top of the scale, where it is not the highest bar. */
  top?: number;
}

const MEASURES: Measure[] = [
  {
    title: 'Gates',
    about: 'By who decided them',
    parts: ({ person, machine, nobody, erased }) => ({ person, machine, nobody, erased }),
    format: (gates) => gates.toLocaleString(),
  },
  {
    title: 'Time to decision',
    about: 'The median, where a person decided',
    parts: ({ medianSeconds }) => ({ person: medianSeconds }),
    format: (seconds) => (seconds < 1 ? 'under 1 s' : lengthOfTime(seconds)),
  },
  {
    title: 'Settled with no person',
    about: 'Decisions by policy, a grant, a model or a coordinator',
    parts: ({ machineShare }) => ({ machine: machineShare }),
    format: (share) => `${Math.round(share * 100)}%`,
    top: 1,
  },
];
const LEGEND = {
  person: 'A person',
  machine: 'Policy, a grant, a model or an agent',
  nobody: 'Undecided',
  erased: 'Erased',
};

async function read(range: Range, signal: AbortSignal) {
  const [unit, count] = RANGES[range];
  const starts = startsOf(unit, count, new Date());
  const samples: Sample[] = [];
  let isCut = false;
  for await (const gate of client.listGates({ since: starts[0], limit: 500, signal })) {
    if ((isCut = samples.length === MOST_GATES)) break;
    samples.push(sampleOf(gate));
  }
  for await (const erased of client.listErasedGates({ since: starts[0], limit: 500, signal }))
    samples.push(sampleOfErased(erased));
  const format = new Intl.DateTimeFormat(
    undefined,
    unit === 'hour' ? { timeStyle: 'short' } : { month: 'short', day: 'numeric' },
  );
  const names = starts.map((start) => format.format(start));
  return { whole: figuresOf(samples), periods: byPeriod(samples, starts), names, isCut, since: starts[0] };
}

export function Charts() {
  const [range, setRange] = useState<Range>('7 days');
  const { data, error } = useQuery({
    queryKey: ['charts', range],
    queryFn: ({ signal }) => read(range, signal),
    refetchOnWindowFocus: false,
  });
  return (
    <section className="stack">
      <div className="row apart">
        <h2>Activity</h2>
        <Toggle label="Period" of={Object.keys(RANGES) as Range[]} value={range} set={setRange} />
      </div>
      {data?.isCut && (
        <Callout tone="warning" icon="warning">
          Only the newest {MOST_GATES.toLocaleString()} gates of this period are counted, so its start is too
          low.
        </Callout>
      )}
      {data && <Pruned filter={{ since: data.since }} />}
      {data ? (
        <div className="charts">
          {MEASURES.map((measure) => (
            <Chart key={measure.title} measure={measure} {...data} />
          ))}
        </div>
      ) : (
        <Awaited error={error} />
      )}
      <p className="row legend">
        {Object.entries(LEGEND).map(([part, name]) => (
          <small key={part}>
            <i className={`by-${part}`} /> {name}
          </small>
        ))}
      </p>
    </section>
  );
}

function Chart(props: { measure: Measure; whole: Figures; periods: Figures[]; names: string[] }) {
  const { measure, whole, periods, names } = props;
  const { erased } = measure.parts(whole);
  const totalOf = (figures: Figures) =>
    Object.values(measure.parts(figures)).reduce(
      (sum, part) => (part === null ? sum : (sum ?? 0) + part),
      null,
    );
  const said = (value: number | null) => (value === null ? 'None' : measure.format(value));
  const top = measure.top ?? Math.max(1, ...periods.map((figures) => totalOf(figures) ?? 0));
  const readings = periods.map((figures, index) => `${names[index]}: ${said(totalOf(figures))}`);
  return (
    <figure className="card chart">
      <figcaption>
        <h3 className="label">{measure.title}</h3>
        <strong>{said(totalOf(whole))}</strong>
        <small>
          {measure.about}
          {erased ? `, with ${erased.toLocaleString()} erased` : ''}
        </small>
      </figcaption>
      <small className="scale">{measure.format(top)}</small>
      <div className="bars" role="img" aria-label={readings.join('; ')}>
        {periods.map((figures, index) => (
          <div key={index} title={readings[index]}>
            {Object.entries(measure.parts(figures)).map(([part, value]) =>
              value ? (
                <i key={part} className={`by-${part}`} style={{ height: `${(100 * value) / top}%` }} />
              ) : null,
            )}
          </div>
        ))}
      </div>
      <div className="row apart">
        <small>{names[0]}</small>
        <small>{names.at(-1)}</small>
      </div>
    </figure>
  );
}
