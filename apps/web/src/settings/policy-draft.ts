// A policy as text, and what the server says of it.
import { ApiError } from '@holdpoint/client';
import type { AgentPolicy } from '@holdpoint/contracts';
import { client } from '../api/client';
import { useMe } from '../api/session';
import { Store, useStore } from '../api/store';
import { readPolicy } from './policy-text';

export interface Draft {
  text: string;
  /** The version that it was begun from. */
  base: number;
}

/** By person and agent. They outlive the editor, so that a look at another page loses nothing. */
const drafts = new Store<ReadonlyMap<string, Draft>>(new Map());
addEventListener('beforeunload', (event) => {
  if (drafts.get().size > 0) event.preventDefault();
});

export function useDraft(agent: string): [Draft | null, (draft: Draft | null) => void] {
  const key = `${useMe().id} ${agent}`;
  const setDraft = (draft: Draft | null) => {
    const all = new Map(drafts.get());
    if (draft) all.set(key, draft);
    else all.delete(key);
    drafts.set(all);
  };
  return [useStore(drafts).get(key) ?? null, setDraft];
}

/** Sends a draft, and throws whatever is wrong with it as faults at their lines. The server checks its shape. */
export async function withDraft<T>(text: string, send: (draft: AgentPolicy) => Promise<T>): Promise<T> {
  const { policy, locate } = readPolicy(text);
  try {
    return await send(policy);
  } catch (error) {
    const errors = (error instanceof ApiError && error.problem.errors) || [];
    if (errors.length === 0 || errors.some(({ path }) => path[0] === 'ask' || path[0] === 'labels'))
      throw error;
    throw locate(
      errors.map(({ path, message }) => ({ path: path.slice(path[0] === 'draft' ? 1 : 0), message })),
    );
  }
}

/** A test of any call checks the draft as a save would, and stores nothing. */
export const checkDraft = (agent: string, text: string, signal: AbortSignal) =>
  withDraft(text, (draft) =>
    client.testPolicy(agent, { draft, ask: { kind: 'tool', name: 'Read', args: {} } }, { signal }),
  );
