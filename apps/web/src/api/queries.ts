import { isTransient, type LoggedEvent, type Page } from '@holdpoint/client';
import {
  MutationCache,
  QueryCache,
  QueryClient,
  type QueryKey,
  useInfiniteQuery,
  useMutation,
} from '@tanstack/react-query';
import { useRef } from 'react';
import { isProblem } from './client';
import { sleep } from './clock';
import type { FeedListener } from './feed';
import { forgetSession, identify, rights, session } from './session';

const REFRESH_MS = 250;
/** The lists that any gate can change, and the least time between two reads of each. */
const LISTS_MS: Record<string, number | undefined> = {
  tasks: 1000,
  history: 1000,
  delegations: 1000,
  charts: 3000,
};

const onError = (error: Error) => {
  if (isProblem(error, 'unauthenticated')) forgetSession();
};

export const queries = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    // A server on loopback answers with no network, and a decision must never wait in a queue to be sent later.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 2 && isTransient(error) },
    mutations: { networkMode: 'always', gcTime: 0 },
  },
});

// Nothing that was read by another person, or with other rights, stays on show.
rights.subscribe(() => {
  if (!session.get()) return queries.clear();
  queries.removeQueries({ type: 'inactive' });
  void queries.resetQueries();
});

/** A query's key starts with one of these: the id of its gate or task, or the name of its list. */
function topicsOf({ type, subject, data }: LoggedEvent): string[] {
  const lists = Object.keys(LISTS_MS);
  if (type === 'holdpoint.task.messaged.v1') return [data.task.id, `messages of ${data.task.id}`];
  if (type === 'holdpoint.content.erased.v1') return [data.gateId, data.taskId, ...lists];
  if (type === 'holdpoint.task.erased.v1') return [subject, `messages of ${subject}`, ...lists];
  if (type === 'holdpoint.content.pruned.v1') return [...data.gateIds, ...data.taskIds, ...lists];
  if (type === 'holdpoint.lasting-grant.ended.v1') return ['tasks'];
  if ('task' in data) return [subject, data.task.id, ...lists];
  return 'gateId' in data ? [data.gateId] : ['settings'];
}

/** The topics that are being read again, and whether each has changed since its read began. */
const refreshing = new Map<string, boolean>();

/** One read at a time, and a slow one seldom, so that a busy feed neither cancels it nor swamps the server. */
async function refresh(topic: string): Promise<void> {
  const filter = { queryKey: [topic] };
  if (!queries.getQueryCache().find({ ...filter, exact: false })) return;
  const isUnderWay = refreshing.has(topic);
  refreshing.set(topic, true);
  if (isUnderWay) return;
  for (let pauseMs = REFRESH_MS; ;) {
    await sleep(pauseMs);
    if (!refreshing.get(topic)) break;
    // A read that was already on its way may have missed the event.
    refreshing.set(topic, queries.isFetching(filter) > 0);
    const startMs = performance.now();
    await queries.invalidateQueries(filter, { cancelRefetch: false });
    const leastMs = LISTS_MS[topic];
    pauseMs = leastMs ? Math.max(leastMs, 4 * (performance.now() - startMs)) : REFRESH_MS;
  }
  refreshing.delete(topic);
}

export const refresher: FeedListener = {
  connected() {
    // The server ends the feed of a person whose roles, agents or groups change.
    void identify();
    void queries.invalidateQueries();
  },
  event(event) {
    for (const topic of topicsOf(event)) void refresh(topic);
  },
};

/** A list that grows a page at a time. */
export function usePages<T>(queryKey: QueryKey, read: (cursor: string | undefined) => Promise<Page<T>>) {
  const query = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => read(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
  });
  return { ...query, items: query.data?.pages.flatMap(({ items }) => items) };
}
export type Pages<T> = ReturnType<typeof usePages<T>>;

/** A change on the server. What is on show is read again afterwards, whether or not it went through. */
export const useChange = <Input = void, Output = unknown>(change: (input: Input) => Promise<Output>) =>
  useOnce(change, () => void queries.invalidateQueries());

/** One at a time. Disabling a button is not enough, since a second click can come before that is drawn. */
export function useOnce<Input = void, Output = unknown>(
  change: (input: Input) => Promise<Output>,
  onSettled?: () => void,
) {
  const isBusy = useRef(false);
  const mutation = useMutation({
    mutationFn: change,
    onSettled() {
      isBusy.current = false;
      onSettled?.();
    },
  });
  const mutate: typeof mutation.mutate = (...input) => {
    if (isBusy.current) return;
    isBusy.current = true;
    mutation.mutate(...input);
  };
  return { ...mutation, mutate };
}
