// Where the person was in the inbox, for when they come back to it.
import type { Gate } from '@holdpoint/client';
import { listen } from '../api/feed';
import { rights } from '../api/session';
import type { Row } from './layout';

interface Place {
  rows: Row[];
  selected: Gate | undefined;
  scrollTop: number;
}

let place: Place = { rows: [], selected: undefined, scrollTop: 0 };

export function keepPlace(change: Partial<Place>): void {
  place = { ...place, ...change };
}

const forgetRows = () => keepPlace({ rows: [], scrollTop: 0 });

/** With nothing left in it that waits, the old list is of no use. */
export function placeAmong(gates: ReadonlyMap<string, Gate>): Place {
  if (place.rows.some(({ gate }) => gates.has(gate.id))) return place;
  return { rows: [], selected: place.selected && gates.get(place.selected.id), scrollTop: 0 };
}

// A row keeps its gate's words, which this person may no longer read.
rights.subscribe(forgetRows);
listen({
  connected: () => undefined,
  event: ({ type }) => type === 'holdpoint.content.erased.v1' && forgetRows(),
});
