// This browser's subscription to pushes.
import { navigate } from 'wouter/use-browser-location';
import { client } from '../api/client';
import { Store } from '../api/store';

const SAVED = 'holdpoint-device';
const WORKER = '/app/worker.js';
/** As in the worker. */
const OVER = 'over';
// prettier-ignore
const BROWSERS = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /AppleWebKit/ };
// prettier-ignore
const SYSTEMS = { iPhone: /iPhone/, iPad: /iPad/, Android: /Android/, Windows: /Windows/, Mac: /Macintosh/, Linux: /Linux/ };

interface Device {
  id: string;
  personId: string;
  endpoint: string;
  pushKey: string;
}

const readSaved = () => JSON.parse(localStorage.getItem(SAVED) ?? 'null') as Device | null;
export const thisDevice = new Store(readSaved());
window.addEventListener('storage', ({ key }) => key === SAVED && thisDevice.set(readSaved()));

function save(device: Device | null): void {
  localStorage.setItem(SAVED, JSON.stringify(device));
  thisDevice.set(device);
}

// The one policy that the page may make, and it gives only this address. Made at once, so nothing else gets its name.
type Policies = { createPolicy<Rules>(name: string, rules: Rules): Rules };
const rules = { createScriptURL: (_asked: string) => WORKER };
const policy = (window as { trustedTypes?: Policies }).trustedTypes?.createPolicy('worker', rules) ?? rules;

const canPush = 'serviceWorker' in navigator && 'PushManager' in window;

/** Why this browser cannot get pushes, and what to do. */
export const whyNoPush = canPush
  ? null
  : !isSecureContext
    ? 'Browsers take pushes only from an https address, and this one is not.'
    : 'standalone' in navigator
      ? 'First install the inbox: tap Share, then Add to Home Screen, and open it from there.'
      : 'This browser takes no pushes. A private window may be the cause.';

if (canPush) navigator.serviceWorker.onmessage = ({ data }: MessageEvent<string>) => navigate(data);

const nameIn = (names: Record<string, RegExp>) =>
  Object.keys(names).find((name) => names[name]!.test(navigator.userAgent));

const subscription = async () =>
  (await navigator.serviceWorker.getRegistration())?.pushManager.getSubscription();

export async function turnPushOn(personId: string, pushKey: string): Promise<void> {
  // First, because Safari asks only while the tap is fresh.
  if ((await Notification.requestPermission()) !== 'granted')
    throw new Error('Your browser blocks notifications from this site. Allow them in its site settings.');
  await subscribe(personId, pushKey);
}

async function subscribe(personId: string, pushKey: string): Promise<void> {
  await navigator.serviceWorker.register(policy.createScriptURL(WORKER), { scope: '/' });
  const { pushManager } = await navigator.serviceWorker.ready;
  await leave();
  const made = await pushManager
    .subscribe({ userVisibleOnly: true, applicationServerKey: pushKey })
    .catch(({ message }: Error) => {
      throw new Error(
        `This browser could not subscribe (${message}). Check that it is online, and not in a private window.`,
      );
    });
  const { endpoint = '', keys: { p256dh = '', auth = '' } = {} } = made.toJSON();
  const name = [nameIn(BROWSERS) ?? 'A browser', nameIn(SYSTEMS)].filter(Boolean).join(' on ');
  const { id } = await client.addDevice({ name, subscription: { endpoint, keys: { p256dh, auth } } });
  save({ id, personId, endpoint, pushKey });
}

/** Either half is enough: the server forgets a device that its push service says has gone. */
async function leave(): Promise<void> {
  const device = thisDevice.get();
  await Promise.allSettled([
    device && client.removeChatLink(device.id),
    subscription().then((old) => old?.unsubscribe()),
  ]);
}

/** Also takes down what is on show, for whoever uses this browser next. */
export async function turnPushOff(): Promise<void> {
  if (!thisDevice.get()) return;
  await Promise.all([leave(), closeShown()]);
  save(null);
}

async function closeShown(tag?: string): Promise<void> {
  const registration = await navigator.serviceWorker.getRegistration();
  for (const shown of (await registration?.getNotifications({ tag })) ?? []) shown.close();
}

/** A browser may drop or change a subscription at any time, and tells nobody. One tab at a time mends that. */
async function mend(personId: string): Promise<void> {
  thisDevice.set(readSaved());
  const device = thisDevice.get();
  if (!device) return;
  if (device.personId !== personId) return turnPushOff();
  await closeShown(OVER);
  const [{ pushKey }, current] = await Promise.all([client.getNotifications(), subscription()]);
  const isSound = current?.endpoint === device.endpoint && pushKey === device.pushKey;
  if (isSound || !pushKey) return;
  await (Notification.permission === 'granted' ? subscribe(personId, pushKey) : turnPushOff());
}

/** Each time the person comes back to the page. What fails is tried again then. */
export function keepDevice(personId: string, signal: AbortSignal): void {
  const look = () => {
    if (canPush && thisDevice.get() && !document.hidden)
      navigator.locks.request(SAVED, () => mend(personId)).catch(() => undefined);
  };
  document.addEventListener('visibilitychange', look, { signal });
  look();
}
