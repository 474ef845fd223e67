/// <reference lib="webworker" />
// The service worker. It only shows pushes: with no cache, no page can be older than its gate.
import type { PushMessage } from '@holdpoint/contracts';

declare const self: ServiceWorkerGlobalScope;

/** The page knows it too, and closes that notification. A worker can import no chunk, so it is not shared. */
const OVER = 'over';

self.addEventListener('install', () => void self.skipWaiting());
self.addEventListener('push', (event) => event.waitUntil(inTurn(event.data!.json() as PushMessage)));
self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data as string));
});

let last: Promise<unknown> = Promise.resolve();
/** A phone that wakes gets several at once, and a withdrawal must find what came before it. */
const inTurn = (message: PushMessage) => (last = last.catch(() => undefined).then(() => show(message)));

/**
 * Browsers end the subscription of a site whose pushes show nothing. So a withdrawal leaves a silent line on how the
 * gate ended, and all withdrawals share that one line.
 */
async function show({ title, body, path, isOver }: PushMessage): Promise<void> {
  const tag = isOver ? OVER : path;
  // Not left to the tag, which Safari ignores, and under which a reminder would not ring.
  for (const shown of await self.registration.getNotifications())
    if (shown.tag === path || shown.tag === tag) shown.close();
  const look = { icon: '/app/icon-192.png', badge: '/app/badge.png' };
  await self.registration.showNotification(title, { ...look, body, tag, data: path, silent: isOver });
}

async function open(path: string): Promise<unknown> {
  const [page] = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  if (!page) return self.clients.openWindow(path);
  // The page goes there by itself, and so keeps what is being typed.
  page.postMessage(path);
  return page.focus();
}
