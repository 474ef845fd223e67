// Who hears of a gate on one platform, once each person's rights and choices are counted.
import { PERSONAL_PLATFORMS } from '@holdpoint/catalogue';
import type { ChatLink, Gate, NotificationChoice, Person, Recipient } from '@holdpoint/contracts';
import { coveredBy, mayApproveFor, type Roster, voterOf, whyBarred } from '@holdpoint/gate';

interface Hearing {
  platform: string;
  /** Those whom the task or the gate calls for. */
  called: readonly Person[];
  task: { agent: string; owner: string };
  /** There is none for an agent's open question. */
  gate?: Gate;
  roster: Roster;
  choices: readonly NotificationChoice[];
  now: string;
}

export function hearersOf(hearing: Hearing): Person[] {
  const { platform, called, gate, roster, choices } = hearing;
  const choiceOf = new Map(choices.map((choice) => [choice.person, choice]));
  const isAble = (person: Person) => mayDecide(person, hearing);
  const isKeen = (person: Person) => gate && choiceOf.get(person.name)?.gates === 'all' && isAble(person);
  const isOn = ({ name }: Person) => !choiceOf.get(name)?.off.includes(platform);
  if (!PERSONAL_PLATFORMS.includes(platform))
    return roster.people.filter((person) => (called.includes(person) || isKeen(person)) && isOn(person));

  const { approvers, quorum = 1, barOwner, votes = [] } = gate?.approval ?? {};
  const able = called.filter(isAble);
  // A rule that asks for others and names nobody would leave its gate to a team channel, and here there is none.
  const needsOthers = approvers === null && (barOwner || quorum > 1) && able.length < quorum;
  const isDone = ({ id }: Person) => gate?.status === 'pending' && votes.some(({ by }) => by.id === id);
  return roster.people
    .filter((person) => (needsOthers ? isAble(person) : able.includes(person) || isKeen(person)))
    .filter((person) => isOn(person) && !isDone(person));
}

/** A barred owner could reject, but to them "approval needed" is not true. */
function mayDecide(person: Person, { gate, task, roster, now }: Hearing): boolean {
  if (!gate) return mayApproveFor(person, task.agent);
  if (gate.stuck !== null && person.roles.includes('admin')) return true;
  const voter = { ...voterOf(roster, person.id)!, covering: coveredBy(roster, person.name, now) };
  return whyBarred(gate, task.owner, voter, 'approve') === null;
}

/** Where these people are reached on a platform, with a name that they would know each place by. */
export function placesOf(
  platform: string,
  people: readonly Pick<Person, 'id' | 'name' | 'email'>[],
  links: readonly ChatLink[],
): (Recipient & { label: string })[] {
  if (platform === 'email')
    return people.flatMap(({ id, name, email }) =>
      email ? { person: name, chat: id, address: email, label: email } : [],
    );
  const names = new Set(people.map(({ name }) => name));
  return links
    .filter(({ account, person }) => account.platform === platform && names.has(person))
    .map(({ person, chat, account }) => ({ person, chat, label: account.name }));
}
