import type { Me } from '@holdpoint/client';
import type { PersonRole } from '@holdpoint/contracts';
import { createContext, use } from 'react';
import { Store } from './store';

/** Null when nobody is signed in, and undefined until that is known. */
export const session = new Store<Me | null | undefined>(undefined);
export const forgetSession = (): void => session.set(null);

/** Tabs share one cookie, so each must hear when another signs in or out. */
export const sessionChanges = new BroadcastChannel('holdpoint-session');

export const MeContext = createContext<Me | null>(null);
export const useMe = (): Me => use(MeContext)!;

/** Only decides what to show. The server checks every request. */
export function useRole(role: PersonRole): boolean {
  const { roles } = useMe();
  return roles.includes(role) || roles.includes('admin');
}
