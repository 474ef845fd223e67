import type { Me } from '@holdpoint/client';
import type { PersonRole, SignIn } from '@holdpoint/contracts';
import { createContext, use } from 'react';
import { client, isProblem } from './client';
import { sleep } from './clock';
import { Store } from './store';

const RETRY_MS = 2000;

/** Null when nobody is signed in, and undefined until that is known. */
export const session = new Store<Me | null | undefined>(undefined);
export const forgetSession = (): void => session.set(null);

/** Whoever was last signed in. Their drafts outlive a session that runs out. */
export const personId = new Store<string | undefined>(undefined);
/** It changes when what was read before may no longer be theirs to see. */
export const rights = new Store('');
session.subscribe(() => {
  personId.set(session.get()?.id ?? personId.get());
  rights.set(JSON.stringify(session.get()));
});

/** Asks who is signed in, and with what rights, until the server answers. */
export async function identify(onFailure?: () => void): Promise<void> {
  try {
    session.set(await client.getMe());
  } catch (error) {
    if (isProblem(error, 'unauthenticated')) return forgetSession();
    onFailure?.();
    await sleep(RETRY_MS);
    return identify();
  }
}

/** Tabs share one cookie, so each must hear when another signs in or out. */
export const sessionChanges = new BroadcastChannel('holdpoint-session');

export async function signInWith(proof: SignIn): Promise<void> {
  session.set(await client.signIn(proof));
  sessionChanges.postMessage('in');
}

export const MeContext = createContext<Me | null>(null);
export const useMe = (): Me => use(MeContext)!;

/** Only decides what to show. The server checks every request. */
export function useRole(role: PersonRole): boolean {
  const { roles } = useMe();
  return roles.includes(role) || roles.includes('admin');
}
