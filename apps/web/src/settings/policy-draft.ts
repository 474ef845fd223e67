// A policy as text, and what the server says of it.
import { ApiError, type PolicyVersion } from '@holdpoint/client';
import { printYaml, readPolicyText } from '@holdpoint/console/policy-text';
import type { PolicyChange } from '@holdpoint/contracts';
import { client } from '../api/client';

export function textOfPolicy({
  interactive,
  unattended,
  tools,
  claimWithinSeconds,
  ignoreDanger,
}: PolicyVersion) {
  return printYaml({ interactive, unattended, tools, claimWithinSeconds, ignoreDanger });
}

/** Sends a draft, and throws whatever is wrong with it as faults at their lines. The server checks its shape. */
export async function withDraft<T>(text: string, send: (draft: PolicyChange) => Promise<T>): Promise<T> {
  const { value, locate } = readPolicyText('policy.yaml', text);
  try {
    return await send(value as PolicyChange);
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
