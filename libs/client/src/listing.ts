import type { Page } from '@holdpoint/contracts';

/** `await` it for one page, or `for await` over it for every item of every page. */
export type Listing<T> = Promise<Page<T>> & AsyncIterable<T>;

export function listing<T>(fetchPage: (cursor?: string) => Promise<Page<T>>): Listing<T> {
  const first = fetchPage();
  return Object.assign(first, {
    async *[Symbol.asyncIterator]() {
      let page = await first;
      yield* page.items;
      while (page.nextCursor) {
        page = await fetchPage(page.nextCursor);
        yield* page.items;
      }
    },
  });
}
