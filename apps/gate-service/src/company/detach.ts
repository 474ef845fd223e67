import { type Person, ProblemError } from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import { endPassesOf } from '../callers';
import { unlink } from '../chat';
import { directoryIn, entryNamed } from '../directory';
import { recheckPendingGates } from '../gates';
import type { UnitOfWork } from '../store';
import { revokeTokensOf } from '../tokens';
import { proofOf } from './company-sign-in';

const DETACHED = 'They are detached from their account, until a new one signs in or an admin invites them.';

/**
 * For a new account or a new provider. Nothing would end their ways in any more, so all of those end now. The
 * suspension stops what needs no proof of theirs: a bridge's word for them, their offers and their mail.
 */
export async function detachPerson(unit: UnitOfWork, origin: Origin, name: string): Promise<Person> {
  const person = { ...(await entryNamed(directoryIn(unit), 'person', name)), suspended: DETACHED };
  if (!person.identity) throw new ProblemError('conflict', `${name} does not use company sign-in.`);
  delete person.identity;
  await endPassesOf(unit.sql, proofOf(unit.workspace, name));
  await revokeTokensOf(unit, origin, { type: 'person', name });
  await unlink(unit, origin, (link) => link.person === name);
  await unit.record('holdpoint.person.changed.v1', person.id, { ...origin, person });
  await recheckPendingGates(unit);
  return person;
}
