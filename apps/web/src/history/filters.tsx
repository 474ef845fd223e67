// The history's filters. The address bar keeps them under the API's own names, so that a search can be shared.
import type { GateFilter } from '@holdpoint/client';
import { useState } from 'react';
import { useSearchParams } from 'wouter';
import { KINDS, STATUSES } from '../gate/words';
import { type Entries, Field, Form } from '../ui/form';
import { Chip, Failure } from '../ui/parts';
import { Text } from '../ui/text';

export const VERDICTS = { approve: 'Approved', reject: 'Rejected' };

const CHOICES = {
  verdict: ['Verdict', VERDICTS],
  status: [
    'Status',
    {
      ...Object.fromEntries(Object.entries(STATUSES).map(([status, [name]]) => [status, name])),
      // Most approvals move on from this status. The verdict finds them all.
      approved: 'Approved, not claimed',
    },
  ],
  kind: ['Kind', KINDS],
} as const;
const TEXTS = {
  agent: 'Agent',
  decidedBy: 'Decided by',
  taskKey: 'Task key',
  taskId: 'Task id',
  callId: 'Call id',
  idPrefix: 'Gate id starts with',
};
const TIMES = {
  since: 'Asked since',
  until: 'Asked until',
  decidedSince: 'Decided since',
  decidedUntil: 'Decided until',
};
const FURTHER = { ...TEXTS, label: 'Label', ...TIMES };

export function useFilter(): GateFilter {
  const [search] = useSearchParams();
  const given = ['q', ...Object.keys({ ...CHOICES, ...FURTHER })].filter((name) => search.has(name));
  return Object.fromEntries(
    given.map((name) => [name, name === 'label' ? search.getAll(name) : search.get(name)]),
  );
}

/** The local date and minute. */
function partsOf(time: string | null): string[] {
  const date = new Date(time ?? '');
  if (Number.isNaN(date.getTime())) return [];
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).split('T');
}

/** An end takes in all of its minute, or with no time all of its day. */
function timeIn(entries: Entries, name: string, label: string): string {
  const [day, minute] = [entries.text(name), entries.text(`${name} time`)];
  if (!day && minute) throw new Error(`Give "${label}" a date as well as a time.`);
  const time = /until$/i.test(name) ? `${minute || '23:59'}:59.999` : minute || '00:00';
  return day && new Date(`${day}T${time}`).toISOString();
}

function searchOf(entries: Entries): URLSearchParams {
  const labels = entries.text('label').split('\n');
  const pairs = [
    ...['q', ...Object.keys({ ...CHOICES, ...TEXTS })].map((name) => [name, entries.text(name)]),
    ...labels.map((label) => ['label', label.trim()]),
    ...Object.entries(TIMES).map(([name, label]) => [name, timeIn(entries, name, label)]),
  ];
  return new URLSearchParams(pairs.filter(([, value]) => value));
}

export function Filters() {
  const [search, setSearch] = useSearchParams();
  const [isOpen, setOpen] = useState(false);
  const [error, setError] = useState<Error | null>(null);
  const apply = (read: () => URLSearchParams) => {
    try {
      setSearch(read());
      setError(null);
    } catch (thrown) {
      setError(thrown as Error);
    }
  };
  return (
    <Form className="stack" onSend={(entries) => apply(() => searchOf(entries))}>
      <div className="row search" role="search">
        <input
          key={search.get('q')}
          name="q"
          type="search"
          aria-label="Search"
          placeholder="A name, an address, a number, a path…"
          defaultValue={search.get('q') ?? ''}
          onChange={({ target }) => target.value === '' && search.has('q') && target.form?.requestSubmit()}
        />
        <button>Search</button>
      </div>
      <div className="row filters">
        {Object.entries(CHOICES).map(([name, [label, options]]) => (
          <select
            key={name}
            name={name}
            aria-label={label}
            value={search.get(name) ?? ''}
            onChange={({ target }) => target.form?.requestSubmit()}
          >
            <option value="">Any {name}</option>
            {Object.entries<string>(options).map(([option, text]) => (
              <option key={option} value={option}>
                {text}
              </option>
            ))}
          </select>
        ))}
        <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          More filters
        </button>
        {Object.entries(FURTHER).flatMap(([name, label]) =>
          search.getAll(name).map((value, index) => (
            <Chip key={name + index}>
              <Text of={`${label}: ${name in TIMES ? partsOf(value).join(' ') : value}`} />
            </Chip>
          )),
        )}
        {search.size > 0 && (
          <button type="button" className="quiet" onClick={() => apply(() => new URLSearchParams())}>
            Clear
          </button>
        )}
      </div>
      <div className="card further" hidden={!isOpen}>
        <div className="field-grid">
          {Object.entries(TEXTS).map(([name, label]) => (
            <Field key={`${name} ${search.get(name)}`} label={label}>
              <input name={name} defaultValue={search.get(name) ?? ''} />
            </Field>
          ))}
          {Object.entries(TIMES).map(([name, label]) => {
            const [day, minute] = partsOf(search.get(name));
            return (
              <div key={`${name} ${search.get(name)}`} className="moment-field">
                <Field label={label}>
                  <input name={name} type="date" max="9999-12-30" defaultValue={day} />
                </Field>
                <input
                  name={`${name} time`}
                  type="time"
                  aria-label={`${label}, time`}
                  defaultValue={minute}
                />
              </div>
            );
          })}
          <Field key={search.getAll('label').join()} label="Labels, one on each line">
            <textarea
              name="label"
              rows={2}
              placeholder="env=production"
              defaultValue={search.getAll('label').join('\n')}
            />
          </Field>
          <button className="primary">Apply</button>
        </div>
        <small>
          A date with no time is the whole day. "Decided by" finds every voter, and the verdict and its time
          are then that person's own.
        </small>
      </div>
      <Failure error={error} />
    </Form>
  );
}
