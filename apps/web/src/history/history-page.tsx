import type { GateFilter } from '@holdpoint/client';
import { useState } from 'react';
import { useSearchParams } from 'wouter';
import { client } from '../api/client';
import { usePages } from '../api/queries';
import { KINDS, STATUSES } from '../gate/words';
import { Entries, Field } from '../ui/dialog';
import { Chip, Empty, PageHead } from '../ui/parts';
import { Text } from '../ui/text';
import { GateTable } from './gate-table';

/** By the API's own names, which the address bar keeps, so that a search can be shared. */
const FURTHER = {
  agent: ['Agent', 'text'],
  decidedBy: ['Decided by', 'text'],
  label: ['Labels (env:production, …)', 'text'],
  since: ['Since', 'datetime-local'],
  until: ['Until', 'datetime-local'],
  taskKey: ['Task key', 'text'],
  taskId: ['Task id', 'text'],
  callId: ['Call id', 'text'],
  idPrefix: ['Gate id starts with', 'text'],
} as const;
const NAMES = ['status', 'kind', ...Object.keys(FURTHER)];

const isTime = (name: string) => name === 'since' || name === 'until';

function toLocal(time: string): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return '';
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function searchOf(entries: Entries): URLSearchParams {
  return new URLSearchParams(
    NAMES.flatMap((name) =>
      (name === 'label' ? entries.list(name) : [entries.text(name)])
        .filter(Boolean)
        .map((value) => [name, isTime(name) ? new Date(value).toISOString() : value]),
    ),
  );
}

export function HistoryPage() {
  const [search, setSearch] = useSearchParams();
  const filter: GateFilter = Object.fromEntries(NAMES.map((name) => [name, search.getAll(name)]));
  const gates = usePages(['history', filter], (cursor) => client.listGates({ ...filter, cursor }));
  const isFiltered = NAMES.some((name) => search.has(name));
  const [isOpen, setOpen] = useState(false);
  const value = (name: string) =>
    isTime(name) ? toLocal(search.get(name) ?? '') : search.getAll(name).join(', ');
  const choice = (name: string, label: string, options: [string, string][]) => (
    <select
      name={name}
      aria-label={label}
      value={value(name)}
      onChange={({ target }) => target.form?.requestSubmit()}
    >
      <option value="">Any {name}</option>
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );

  return (
    <div className="page stack">
      <PageHead title="History" about="Every gate, newest first, with those that policy settled at once." />
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          setSearch(searchOf(new Entries(event.currentTarget)));
        }}
      >
        <div className="row filters">
          {choice(
            'status',
            'Status',
            Object.entries(STATUSES).map(([status, [name]]) => [status, name]),
          )}
          {choice('kind', 'Kind', Object.entries(KINDS))}
          <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            More filters
          </button>
          {Object.keys(FURTHER).map(
            (name) =>
              search.has(name) && (
                <Chip key={name}>
                  <Text of={`${name}: ${value(name)}`} />
                </Chip>
              ),
          )}
          {isFiltered && (
            <button type="button" className="quiet" onClick={() => setSearch({})}>
              Clear
            </button>
          )}
        </div>
        <div className="card field-grid" hidden={!isOpen}>
          {Object.entries(FURTHER).map(([name, [label, type]]) => (
            <Field key={`${name} ${value(name)}`} label={label}>
              <input name={name} type={type} defaultValue={value(name)} />
            </Field>
          ))}
          <button className="primary">Apply</button>
        </div>
      </form>
      <GateTable
        of={gates}
        empty={
          <Empty icon="search" title={isFiltered ? 'No gate matches' : 'No gates yet'}>
            <p>
              {isFiltered
                ? 'Names and keys must match whole. Try fewer filters.'
                : 'Every call that an agent makes is kept here.'}
            </p>
          </Empty>
        }
      />
    </div>
  );
}
