import type { GateFilter } from '@holdpoint/client';
import { prunedNote } from '@holdpoint/console';
import { useQuery } from '@tanstack/react-query';
import { client } from '../api/client';
import { Callout } from '../ui/parts';

export function Pruned({ filter }: { filter: GateFilter }) {
  const { data: note } = useQuery({
    queryKey: ['history', 'pruned', filter],
    queryFn: ({ signal }) => prunedNote(client, { ...filter, signal }),
  });
  if (!note) return null;
  return (
    <Callout tone="warning" icon="warning">
      {note}
    </Callout>
  );
}
