import { isTransient, type LoggedEvent, type Page } from '@holdpoint/client';
import {
  MutationCache,
  QueryCache,
  QueryClient,
  type QueryKey,
  useInfiniteQuery,
  useMutation,
} from '@tanstack/react-query';
import { isProblem } from './client';
import type { FeedListener } from './feed';
import { forgetSession, session } from './session';

const REFRESH_MS = 250;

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

// What one person has read is never shown to the next.
let readerId: string | undefined;
session.subscribe(() => {
  if (session.get()?.id !== readerId) queries.clear();
  readerId = session.get()?.id;
});

/** A query's key starts with one of these: the id of its gate or task, or the name of its list. */
function topicsOf({ type, subject, data }: LoggedEvent): string[] {
  if ('task' in data) return [subject, data.task.id, ...(type.includes('.gate.') ? [] : ['tasks'])];
  return 'gateId' in data ? [data.gateId] : ['settings'];
}

const changed = new Set<unknown>();
let isRefreshing = false;

/** One round at a time, so that a busy feed never cancels the read that it caused. */
async function refresh(): Promise<void> {
  for (isRefreshing = true; changed.size > 0;) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    const topics = new Set(changed);
    changed.clear();
    await queries.invalidateQueries({ predicate: ({ queryKey }) => topics.has(queryKey[0]) });
  }
  isRefreshing = false;
}

export const refresher: FeedListener = {
  connected: () => void queries.invalidateQueries(),
  event(event) {
    for (const topic of topicsOf(event)) changed.add(topic);
    if (!isRefreshing) void refresh();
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
  useMutation({ mutationFn: change, onSettled: () => void queries.invalidateQueries() });
