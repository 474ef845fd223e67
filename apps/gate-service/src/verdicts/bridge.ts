import { type Bridge, type OnBehalfOf, ProblemError } from '@holdpoint/contracts';
import { isKnownAs, voterOf } from '@holdpoint/gate';
import { type Caller, outOfReach, rootOf, vouchedUntil } from '../callers';
import { directoryIn } from '../directory';
import type { UnitOfWork } from '../store';

/**
 * Whose verdict it is: the caller's, or with a bridge's token that of the person whom it speaks for. A bridge has no
 * vote of its own, or a stranger in its chat would cast it. Only the id counts, since people choose their own names there.
 */
export async function deciderOf(
  unit: UnitOfWork,
  caller: Caller,
  agent: string,
  onBehalfOf: OnBehalfOf | undefined,
): Promise<(Caller & { bridge?: Bridge }) | ProblemError> {
  const { method, id: tokenId } = rootOf(caller.proof);
  const token = method === 'token' ? await directoryIn(unit).find('token', tokenId) : undefined;
  if (!token?.bridgeFor) return caller;

  const roster = await directoryIn(unit).roster();
  const named = roster.people.filter(({ name }) => token.bridgeFor!.includes(name));
  const person = onBehalfOf && named.find((each) => isKnownAs(each, onBehalfOf.id));
  if (!person) {
    return new ProblemError(
      'forbidden',
      'This token is a bridge, and decides only for the people that it was issued for. Send the name or email of one as onBehalfOf.id.',
    );
  }
  // Their suspension may come a little after their time is up.
  if (person.identity && ((await vouchedUntil(directoryIn(unit), person.identity)) ?? '') <= unit.now)
    return new ProblemError('forbidden', `The company's provider no longer vouches for ${person.name}.`);
  const { by: _by, ...rights } = voterOf(roster, person.id)!;
  const bridge = { tokenId, name: caller.name };
  return outOfReach(caller, agent) ?? { ...caller, ...rights, id: person.id, name: person.name, bridge };
}
