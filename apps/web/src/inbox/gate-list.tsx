import type { Gate } from '@holdpoint/client';
import { useVirtualizer } from '@tanstack/react-virtual';
import { type MouseEvent, useEffect, useEffectEvent, useRef } from 'react';
import { Link } from 'wouter';
import { gatePath } from '../api/client';
import { Flags, KindIcon, StatusChip, Summary, TaskLink } from '../gate/badges';
import { Chip } from '../ui/parts';
import { Text } from '../ui/text';
import { Countdown } from '../ui/time';
import { asEnded } from './endings';
import type { Row } from './layout';
import { rememberView } from './last-view';

/** Fixed, so that no change in a row can move the ones below it. */
const HEIGHTS_PX = { heading: 38, gate: 62 };

interface Props {
  rows: Row[];
  gates: ReadonlyMap<string, Gate>;
  selectedId: string | undefined;
  startTop: number;
  /** The selected gate is shown beside the list. Otherwise a row leads to its gate's page. */
  isBeside: boolean;
  onSelect: (gate: Gate) => void;
}

export function GateList({ rows, gates, selectedId, startTop, isBeside, onSelect }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const view = useVirtualizer({
    count: rows.length,
    getScrollElement: () => box.current,
    estimateSize: (index) => HEIGHTS_PX[rows[index]?.type ?? 'gate'],
    overscan: 8,
    initialOffset: startTop,
  });
  useEffect(() => view.measure(), [view, rows]);

  // Not on coming back, when the list is where it was left.
  const revealed = useRef(startTop > 0 ? selectedId : undefined);
  const reveal = useEffectEvent(() => {
    if (revealed.current === selectedId) return;
    revealed.current = selectedId;
    const index = rows.findIndex(({ type, gate }) => type === 'gate' && gate.id === selectedId);
    if (index > 0) view.scrollToIndex(index === 1 ? 0 : index);
  });
  useEffect(() => reveal(), [selectedId]);

  const choose = (gate: Gate) => (event: MouseEvent) => {
    if (isBeside) event.preventDefault();
    // The page may be gone before the new selection is drawn.
    rememberView({ selected: gate });
    onSelect(gate);
  };
  return (
    <div className="rows" ref={box} onScroll={() => rememberView({ scrollTop: box.current!.scrollTop })}>
      <div style={{ height: view.getTotalSize() }}>
        {view.getVirtualItems().map(({ index, start, size }) => {
          const { type, gate, isErased } = rows[index]!;
          const bounds = { top: start, height: size };
          return type === 'heading' ? (
            <Heading key={`over-${gate.id}`} gate={gate} isErased={isErased} bounds={bounds} />
          ) : (
            <Link
              key={gate.id}
              href={gatePath(gate)}
              className={`gate-row ${gates.has(gate.id) ? '' : 'settled'}`}
              style={bounds}
              aria-current={gate.id === selectedId}
              onClick={choose(gate)}
            >
              <KindIcon gate={gate} />
              {isErased ? <span className="summary">This gate was erased</span> : <Summary gate={gate} />}
              <Standing placed={gate} gate={isErased ? undefined : gates.get(gate.id)} />
            </Link>
          );
        })}
      </div>
    </div>
  );
}

function Heading({
  gate,
  isErased,
  bounds,
}: Omit<Row, 'type'> & { bounds: { top: number; height: number } }) {
  if (isErased)
    return (
      <h2 className="task-row" style={bounds}>
        This task was erased
      </h2>
    );
  return (
    <h2 className="task-row" style={bounds}>
      <TaskLink task={gate.task} columns={80} />
      <span className="faint">
        <Text of={gate.turn ? `${gate.agent} · ${gate.turn}` : gate.agent} />
      </span>
    </h2>
  );
}

function Standing({ placed, gate }: { placed: Gate; gate: Gate | undefined }) {
  if (!gate) {
    const ended = asEnded(placed);
    return <span className="meta">{ended ? <StatusChip gate={ended} /> : <Chip>Settled</Chip>}</span>;
  }
  return (
    <span className="meta">
      <Flags gate={gate} />
      {gate.intent && (
        <span className="intent">
          <Text of={gate.intent.slice(0, 200)} />
        </span>
      )}
      <Countdown deadline={gate.deadline} />
    </span>
  );
}
