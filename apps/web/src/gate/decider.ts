import type { Gate } from '@holdpoint/client';
import { canonicalJson } from '@holdpoint/contracts/json';

/** An admin then finds Reassign where Approve would be. */
export const isBlocked = ({ stuck, barred }: Gate): boolean => Boolean(stuck ?? barred?.approve);

/** A page shows one gate at a time. */
export const choiceButton = (which: 'approve' | 'danger') =>
  document.querySelector<HTMLButtonElement>(`.choices .${which}:enabled`);

/** What the log keeps of what was on the screen. Browsers have WebCrypto only on HTTPS and loopback. */
export async function shownHash({ id, intent, ask }: Gate): Promise<string | undefined> {
  if (!isSecureContext) return undefined;
  const shown = new TextEncoder().encode(canonicalJson({ id, intent, ask }));
  const digest = await crypto.subtle.digest('SHA-256', shown);
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, '0')).join('');
}
