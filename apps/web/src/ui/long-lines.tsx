import { type Line, wrapped } from '@holdpoint/console';
import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { Spans } from './text';

const ROW_PX = 20;
const COLUMN_PX = 7.6;
const PADDING_PX = 40;

interface Props {
  lines: Line[];
  label: string;
  /** The last row has been in view. */
  onEnd: () => void;
}

/** Any amount of text, of which only the rows in view are in the page. */
export function LongLines({ lines, label, onEnd }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [columns, setColumns] = useState(0);
  useLayoutEffect(() => setColumns(Math.floor((box.current!.clientWidth - PADDING_PX) / COLUMN_PX)), []);
  const rows = useMemo(
    () => (columns ? lines.flatMap((row) => wrapped(row, columns)) : []),
    [lines, columns],
  );
  const view = useVirtualizer({
    count: rows.length,
    getScrollElement: () => box.current,
    estimateSize: () => ROW_PX,
    overscan: 10,
  });
  const items = view.getVirtualItems();
  const isAtEnd = view.range?.endIndex === rows.length - 1;
  useEffect(() => {
    if (isAtEnd) onEnd();
  }, [isAtEnd, onEnd]);

  return (
    <div className="long-lines mono" ref={box} role="region" aria-label={label} tabIndex={0}>
      <div style={{ height: view.getTotalSize(), paddingTop: items[0]?.start }}>
        {items.map(({ index }) => (
          <div key={index} data-index={index} ref={view.measureElement} style={{ minHeight: ROW_PX }}>
            <Spans of={rows[index] ?? []} />
          </div>
        ))}
      </div>
    </div>
  );
}
