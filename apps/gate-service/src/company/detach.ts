import { type Person, ProblemError } from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import { endPassesOf } from '../callers';
import { unlink } from '../chat';
import { directoryIn, entryNamed } from '../directory';
import { recheckPendingGates } from '../people';
import type { UnitOfWork } from '../store';
import { revokeTokensOf } from '../tokens';
import { proofOf } from './company-sign-in';

/** For a new account or a new provider. Nothing would end their ways in any more, so all of those end now. */
export async function detachPerson(unit: UnitOfWork, origin: Origin, name: string): Promise<Person> {
  const person = { ...(await entryNamed(directoryIn(unit), 'person', name)) };
  if (!person.identity) throw new ProblemError('conflict', `${name} does not use company sign-in.`);
  delete person.identity;
  delete person.suspended;
  await endPassesOf(unit.sql, proofOf(unit.workspace, name));
  await revokeTokensOf(unit, origin, { type: 'person', name });
  await unlink(unit, origin, (link) => link.person === name);
  await unit.record('holdpoint.person.changed.v1', person.id, { ...origin, person });
  await recheckPendingGates(unit);
  return person;
}
