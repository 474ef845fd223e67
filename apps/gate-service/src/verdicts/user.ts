import type { OnBehalfOf } from '@holdpoint/contracts';
import { isKnownAs, peopleMeantBy, type Roster } from '@holdpoint/gate';

/** An application's user. Where masking has hidden which person that is, their name is kept, or they could vote again. */
export function userOf(roster: Roster, raw: OnBehalfOf, masked: OnBehalfOf) {
  const meant = peopleMeantBy(roster, raw);
  const kept = (field: 'id' | 'name') =>
    (raw[field] !== masked[field] && meant.find((person) => isKnownAs(person, raw[field]))?.name) ||
    masked[field];
  return { meant, onBehalfOf: { id: kept('id'), name: kept('name') } };
}
