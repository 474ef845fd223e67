import { collect } from '@holdpoint/console';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { client } from '../api/client';
import { Awaited } from '../ui/parts';
import { Text } from '../ui/text';

const MOST_WITHOUT_SEARCH = 8;

/** Every name, however many pages that takes. */
export const useNames = (of: 'people' | 'agents') =>
  useQuery({
    queryKey: ['settings', 'names', of],
    async queryFn({ signal }) {
      const listing = client[of === 'people' ? 'listPeople' : 'listAgents']({ limit: 500, signal });
      const names = (await collect<{ name: string }>(listing)).map(({ name }) => name);
      return names.sort((one, other) => one.localeCompare(other));
    },
  });

export const toggled = <T,>(list: T[], item: T): T[] =>
  list.includes(item) ? list.filter((each) => each !== item) : [...list, item];

export function Picker(props: {
  legend: string;
  of: 'people' | 'agents';
  picked: string[];
  setPicked: (names: string[]) => void;
}) {
  const { legend, of, picked, setPicked } = props;
  const { data: names, error } = useNames(of);
  const [sought, setSought] = useState('');
  if (!names) return <Awaited error={error} />;
  // One that has gone stays on show, so that it can be taken off.
  const gone = picked.filter((name) => !names.includes(name));
  const shown = [...gone, ...names].filter((name) =>
    name.toLowerCase().includes(sought.trim().toLowerCase()),
  );
  return (
    <fieldset>
      <legend>
        {legend} ({picked.length})
      </legend>
      {(sought || names.length > MOST_WITHOUT_SEARCH) && (
        <input
          type="search"
          aria-label={`Search the ${of}`}
          placeholder="Search"
          value={sought}
          onChange={({ target }) => setSought(target.value)}
        />
      )}
      <div className="picker">
        {shown.map((name) => (
          <label key={name}>
            <input
              type="checkbox"
              checked={picked.includes(name)}
              onChange={() => setPicked(toggled(picked, name))}
            />
            <Text of={gone.includes(name) ? `${name} (removed)` : name} />
          </label>
        ))}
        {shown.length === 0 && <small>None found.</small>}
      </div>
    </fieldset>
  );
}
