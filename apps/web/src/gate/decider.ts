import type { Gate, Me } from '@holdpoint/client';
import { awaited } from '@holdpoint/console';
import { canonicalJson } from '@holdpoint/contracts/json';

/** The id of the form that a question's fields belong to. A page shows one gate at a time. */
export const DECISION_FORM = 'decision';

/** Why this person is offered no controls. The server has the last word either way. */
export function whyNotMine(gate: Gate, me: Me): string | null {
  if (!me.roles.some((role) => role === 'approver' || role === 'admin')) {
    return `It waits for ${awaited(gate)}. As an auditor you can read it, but not decide.`;
  }
  const isNamed = gate.approval.approvers?.some((name) => [me.name, ...me.groups].includes(name)) ?? true;
  return isNamed ? null : `It waits for ${awaited(gate)}, so it is not yours to decide.`;
}

/** What the log keeps of what was on the screen. Browsers have WebCrypto only on HTTPS and loopback. */
export async function shownHash({ id, intent, ask }: Gate): Promise<string | undefined> {
  if (!isSecureContext) return undefined;
  const digest = await crypto.subtle.digest(
    'SHA-256',
    new TextEncoder().encode(canonicalJson({ id, intent, ask })),
  );
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, '0')).join('');
}
