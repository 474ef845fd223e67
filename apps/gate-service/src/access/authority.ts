// Authority is judged when a command commits: what was true when its request came may no longer be.
import type { Batch } from '../store/batch';
import type { EntryRef } from '../store/directory';
import type { Needs } from '../store/working-set';
import { accessEnded, type Caller, lackOfRole } from './caller';
import { findPass } from './passes';

export function needsOf({ type, name, proof }: Caller): Needs {
  const entry: EntryRef =
    'tokenId' in proof ? { kind: 'token', name: proof.tokenId } : { kind: 'chat-link', name: proof.account };
  return type === 'agent'
    ? { entries: [entry, { kind: 'agent', name }] }
    : { entries: [entry], roster: true };
}

/** The caller with the rights that they have now. Throws if their access has ended, or lacks the role that it needs. */
export async function confirm(batch: Batch, caller: Caller): Promise<Caller> {
  const current = (await isProofGood(batch, caller)) && (await withCurrentRights(batch, caller));
  if (!current) throw accessEnded(caller);
  const barred = lackOfRole(current, caller.needsRole);
  if (barred) throw barred;
  return current;
}

async function isProofGood(batch: Batch, { proof }: Caller): Promise<boolean> {
  if (!('tokenId' in proof)) return (await batch.entry('chat-link', proof.account))?.id === proof.linkId;
  const token = await batch.entry('token', proof.tokenId);
  if (!token || token.revokedAt || (token.expiresAt && token.expiresAt <= batch.now)) return false;
  return !proof.session || (await findPass(batch.sql, 'session', proof.session)) !== undefined;
}

async function withCurrentRights(batch: Batch, caller: Caller): Promise<Caller | undefined> {
  if (caller.type === 'agent') return (await batch.entry('agent', caller.name)) && caller;
  const { people, groups } = await batch.roster();
  const person = people.find(({ id }) => id === caller.id);
  const own = groups.flatMap(({ name, members }) => (members.includes(caller.name) ? name : []));
  return person && { ...caller, roles: person.roles, agents: person.agents, groups: own };
}
