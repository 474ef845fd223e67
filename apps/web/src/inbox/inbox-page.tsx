import type { Gate } from '@holdpoint/client';
import { useEffect, useState, useSyncExternalStore } from 'react';
import { Link, useLocation } from 'wouter';
import { gatePath } from '../api/client';
import { listen } from '../api/feed';
import { useRole } from '../api/session';
import { useStore } from '../api/store';
import { LiveGate } from '../gate/gate-page';
import { useKeys } from '../ui/keys';
import { Awaited, Copyable, Empty, useTitle } from '../ui/parts';
import { GateList } from './gate-list';
import { extended, withErased } from './layout';
import { pending } from './pending';
import { rememberView, lastViewOf } from './last-view';
import { StuckNotice } from './stuck';

/** Room for a gate beside the list. The style sheet has the same width. */
const WIDE = matchMedia('(min-width: 900px)');
const onResize = (listener: () => void) => {
  WIDE.addEventListener('change', listener);
  return () => WIDE.removeEventListener('change', listener);
};

export function InboxPage() {
  useTitle('Inbox');
  const { gates, error } = useStore(pending);
  return gates ? <Inbox gates={gates} /> : <Awaited error={error} />;
}

function Inbox({ gates }: { gates: ReadonlyMap<string, Gate> }) {
  const [, navigate] = useLocation();
  const isWide = useSyncExternalStore(onResize, () => WIDE.matches);
  const isAdmin = useRole('admin');
  const [start] = useState(() => lastViewOf(gates));
  const [layout, setLayout] = useState(() => ({ gates, rows: extended(start.rows, gates.values()) }));
  if (layout.gates !== gates) setLayout({ gates, rows: extended(layout.rows, gates.values()) });
  useEffect(
    () =>
      listen({
        connected: () => undefined,
        event({ type, subject }) {
          if (type === 'holdpoint.content.erased.v1' || type === 'holdpoint.task.erased.v1')
            setLayout((before) => ({ ...before, rows: withErased(before.rows, subject) }));
        },
      }),
    [],
  );
  const listed = layout.rows.filter(({ type }) => type === 'gate').map(({ gate }) => gate);
  const settled = listed.filter(({ id }) => !gates.has(id)).length;

  // Only the person changes it, so a key never acts on a gate that they did not choose.
  const [selected, select] = useState(start.selected);
  if (!selected && listed[0]) select(listed[0]);
  useEffect(() => rememberView({ rows: layout.rows, selected }), [layout.rows, selected]);

  const tidy = () => {
    setLayout({ gates, rows: extended([], gates.values()) });
    if (selected && !gates.has(selected.id)) select(undefined);
  };
  useEffect(() => {
    const whenHidden = () => document.hidden && tidy();
    document.addEventListener('visibilitychange', whenHidden);
    return () => document.removeEventListener('visibilitychange', whenHidden);
  });

  const step = (by: number) => () =>
    select(listed[listed.findIndex(({ id }) => id === selected?.id) + by] ?? selected);
  useKeys({ j: step(1), k: step(-1), x: tidy, o: selected && (() => navigate(gatePath(selected))) });

  if (listed.length === 0) return <NothingWaits />;
  return (
    <div className="inbox">
      <section className="queue" aria-label="Gates">
        <header>
          <h1>Inbox</h1>
          <span className="faint" role="status">
            {gates.size === 0 ? 'All clear' : `${gates.size.toLocaleString()} waiting`}
          </span>
          {settled > 0 && (
            <button className="quiet small" onClick={tidy}>
              Clear {settled} settled
            </button>
          )}
        </header>
        <GateList
          rows={layout.rows}
          gates={gates}
          selectedId={selected?.id}
          startTop={start.scrollTop}
          isBeside={isWide}
          onSelect={select}
        />
        {isAdmin && <StuckNotice gates={gates} />}
      </section>
      {isWide && selected && (
        <section key={selected.id} className="pane" aria-label="The selected gate">
          <LiveGate id={selected.id} known={gates.get(selected.id)} heading="h2" />
        </section>
      )}
    </div>
  );
}

function NothingWaits() {
  return (
    <div className="page">
      <h1 className="unseen">Inbox</h1>
      <Empty icon="inbox" title="Nothing is waiting">
        <p>When an agent asks before it acts, its gate appears here at once.</p>
        <div className="card stack starters">
          <div className="stack tight">
            <h3>See one gate of each kind</h3>
            <Copyable text="holdpoint demo" label="the demo command" />
          </div>
          <div className="stack tight">
            <h3>Make any command wait for you</h3>
            <Copyable text="holdpoint run -- echo hello" label="the run command" />
          </div>
        </div>
        <p>
          <Link href="/settings/chat">Link a chat</Link> to decide from your phone, or look through the{' '}
          <Link href="/history">history</Link>.
        </p>
      </Empty>
    </div>
  );
}
