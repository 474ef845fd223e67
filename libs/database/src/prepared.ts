import type { PoolClient } from 'pg';

const names = new Map<string, string>();

/**
 * Marks a statement that a transaction may prepare once for each connection. Its plan is then kept, so it must be
 * as good for a table that has grown as for an empty one: an insert, say, but no search.
 */
export function prepared(text: string): string {
  if (!names.has(text)) names.set(text, `holdpoint ${names.size}`);
  return text;
}

/** A pooler such as PgBouncer gives its client a process id of its own making. The embedded database gives none. */
export const processIdOf = (client: unknown) => (client as { processID: number | null }).processID;

/** For each connection that has a session to itself, the statements that it has prepared. */
const sessions = new WeakMap<PoolClient, Set<string>>();

/** Behind a pooler nothing is prepared, since the next transaction may get another session. */
export function noteBackend(client: PoolClient, pid: number): void {
  if (pid === processIdOf(client) && !sessions.has(client)) sessions.set(client, new Set());
}

/** The name to run a statement under, which is empty unless it is to be kept. */
export function nameOn(client: PoolClient, text: string): { name: string; isParsed: boolean } {
  const name = (sessions.has(client) && names.get(text)) || '';
  return { name, isParsed: sessions.get(client)?.has(name) ?? false };
}

export function noteParsed(client: PoolClient, name: string): void {
  if (name) sessions.get(client)!.add(name);
}
