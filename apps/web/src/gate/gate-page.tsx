import type { Gate } from '@holdpoint/client';
import { shortId } from '@holdpoint/console';
import { useQuery } from '@tanstack/react-query';
import { Link } from 'wouter';
import { client, isProblem } from '../api/client';
import { useStore } from '../api/store';
import { pending } from '../inbox/pending';
import { Awaited, Empty, useTitle } from '../ui/parts';
import { GateView } from './gate-view';

/** The runner's presence raises no event. */
const PRESENCE_MS = 10_000;

export function LiveGate({ id, known, heading }: { id: string; known?: Gate; heading: 'h1' | 'h2' }) {
  const { data, error } = useQuery({
    queryKey: [id, 'gate'],
    queryFn: ({ signal }) => client.getGate(id, { signal }),
    initialData: known,
    initialDataUpdatedAt: 0,
    refetchInterval: ({ state }) => state.data?.status === 'pending' && PRESENCE_MS,
  });
  if (isProblem(error, 'erased')) {
    return (
      <Empty icon="shield" title="This gate was erased">
        <p>
          An admin removed its content, or it was pruned with its old task. The log says which, and by whom.
        </p>
      </Empty>
    );
  }
  if (isProblem(error, 'not_found')) {
    return (
      <Empty icon="search" title="There is no such gate">
        <p>It may belong to another workspace, or to an agent that you cannot see.</p>
      </Empty>
    );
  }
  return data ? <GateView gate={data} heading={heading} /> : <Awaited error={error} />;
}

/** Where a card's link leads. */
export function GatePage({ id }: { id: string }) {
  useTitle(`Gate ${shortId(id)}`);
  const { gates } = useStore(pending);
  const others = (gates?.size ?? 0) - Number(gates?.has(id) ?? 0);
  return (
    <div className="page">
      <Link href="/" className="back">
        ← Inbox{others > 0 && ` (${others.toLocaleString()} more waiting)`}
      </Link>
      <LiveGate id={id} heading="h1" />
    </div>
  );
}
