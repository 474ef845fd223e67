import type { ReactNode } from 'react';
import type { Pages } from '../api/queries';
import { Awaited, More } from './parts';

interface Props<T> {
  of: Pages<T>;
  /** By heading. The first names the row, and `Actions` holds its buttons. */
  columns: Record<string, (item: T) => ReactNode>;
  empty?: ReactNode;
}

export function Table<T extends { id: string } | { name: string } | { person: string }>({
  of,
  columns,
  empty,
}: Props<T>) {
  if (!of.items) return <Awaited error={of.error} />;
  if (of.items.length === 0) return <div className="card">{empty}</div>;
  const entries = Object.entries(columns);
  return (
    <>
      <div className="card flush">
        <table className="list">
          <thead>
            <tr>
              {entries.map(([heading]) => (
                <th key={heading}>
                  {heading === 'Actions' ? <span className="unseen">Actions</span> : heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {of.items.map((item) => (
              <tr key={'id' in item ? item.id : 'name' in item ? item.name : item.person}>
                {entries.map(([heading, cell]) => (
                  <td key={heading} data-heading={heading}>
                    {cell(item)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <More of={of} />
    </>
  );
}
