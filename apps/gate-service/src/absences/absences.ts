import {
  type Absence,
  type AbsenceRequest,
  invalidFields,
  isSameName,
  type Person,
} from '@holdpoint/contracts';
import { isAway, mayApproveFor, type Origin, secondsAfter } from '@holdpoint/gate';
import { directoryIn, entryNamed } from '../directory';
import type { UnitOfWork } from '../store';

const LONGEST_SECONDS = 366 * 86_400;

/** Replaces any absence that the person had. */
export async function setAbsence(
  unit: UnitOfWork,
  origin: Origin,
  name: string,
  request: AbsenceRequest,
): Promise<Absence> {
  const person = await entryNamed(directoryIn(unit), 'person', name);
  const { people } = await directoryIn(unit).roster();
  const cover = people.find((each) =>
    [each.name, each.email ?? ''].some((it) => isSameName(it, request.cover)),
  );
  const faults = {
    until: faultOfEnd(request.until, unit.now),
    cover: faultOfCover(person, cover, request.cover),
  };
  const errors = Object.entries(faults).flatMap(([field, message]) =>
    message ? { path: [field], message } : [],
  );
  if (errors.length > 0) throw invalidFields(errors);

  const absence = { person: name, cover: cover!.name, until: new Date(request.until).toISOString() };
  await unit.record('holdpoint.absence.set.v1', person.id, { ...origin, absence });
  return absence;
}

/** Does nothing for someone who is not away, so that it may be sent again. */
export async function endAbsence(unit: UnitOfWork, origin: Origin, name: string): Promise<void> {
  await entryNamed(directoryIn(unit), 'person', name);
  await endAbsences(unit, origin, ({ person }) => person === name);
}

export async function endAbsences(
  unit: UnitOfWork,
  origin: Origin,
  which: (absence: Absence) => boolean = () => true,
): Promise<void> {
  for (const absence of await directoryIn(unit).all('absence')) {
    if (!isAway(absence, unit.now) || !which(absence)) continue;
    const { id } = await entryNamed(directoryIn(unit), 'person', absence.person);
    await unit.record('holdpoint.absence.ended.v1', id, { ...origin, person: absence.person });
  }
}

function faultOfEnd(until: string, now: string): string | undefined {
  if (!(Date.parse(until) > Date.parse(now))) return `has passed; give a time after ${now}`;
  const isTooLong = Date.parse(until) > Date.parse(secondsAfter(now, LONGEST_SECONDS));
  return isTooLong ? 'is more than a year away; for good, change the rules or the groups instead' : undefined;
}

function faultOfCover(person: Person, cover: Person | undefined, typed: string): string | undefined {
  if (!cover) return `is "${typed}", which is no person of this workspace; check its spelling`;
  if (cover.id === person.id) return 'is the person who is away; name someone else';
  const agents = person.agents === 'all' ? cover.agents : person.agents;
  const canDecide = (agents === 'all' ? [''] : agents).some((agent) => mayApproveFor(cover, agent));
  return canDecide
    ? undefined
    : `is ${cover.name}, who is no approver for any of ${person.name}'s agents; name someone who is`;
}
