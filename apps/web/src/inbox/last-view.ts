// Where the person was in the inbox, for when they come back to it.
import type { Gate } from '@holdpoint/client';
import { listen } from '../api/feed';
import { rights } from '../api/session';
import type { Row } from './layout';

interface InboxView {
  rows: Row[];
  selected: Gate | undefined;
  scrollTop: number;
}

let view: InboxView = { rows: [], selected: undefined, scrollTop: 0 };

export function rememberView(change: Partial<InboxView>): void {
  view = { ...view, ...change };
}

const forgetRows = () => rememberView({ rows: [], scrollTop: 0 });

/** With nothing left in it that waits, the old list is of no use. */
export function lastViewOf(gates: ReadonlyMap<string, Gate>): InboxView {
  if (view.rows.some(({ gate }) => gates.has(gate.id))) return view;
  return { rows: [], selected: view.selected && gates.get(view.selected.id), scrollTop: 0 };
}

// A row keeps its gate's words, which this person may no longer read.
rights.subscribe(forgetRows);
listen({
  connected: () => undefined,
  event: ({ type }) => type === 'holdpoint.content.erased.v1' && forgetRows(),
});
