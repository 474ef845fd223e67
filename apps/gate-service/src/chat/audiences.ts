import type { Absence, Audience, Gate, Person } from '@holdpoint/contracts';
import {
  type GateState,
  isAway,
  isKnownAs,
  mayApproveFor,
  type Roster,
  type TaskState,
  taskView,
} from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import { canSee } from '../callers';
import { Directories } from '../directory';
import { GateReader, taskIdOf, unlessErased } from '../gates';
import { escaped } from '../store';
import { hearersOf, placesOf } from './hearers';

/** Who should hear of a task and its gates. */
@Injectable()
export class Audiences {
  constructor(
    private readonly directories: Directories,
    private readonly reader: GateReader,
  ) {}

  async of(
    workspace: string,
    platform: string,
    task: TaskState,
    approvers: string[],
    gate?: Gate,
    agent = task.agent,
  ): Promise<Audience> {
    const directory = this.directories.of(workspace);
    const roster = await directory.roster();
    const admins = roster.people.flatMap(({ name, roles }) => (roles.includes('admin') ? name : []));
    const members = roster.groups.flatMap((group) => (approvers.includes(group.name) ? group.members : []));
    const called = (owner: string | undefined, among = roster.people) =>
      among.find((person) => owner !== undefined && isKnownAs(person, owner));
    const inCharge = (owner: string | undefined) => {
      const person = called(owner);
      return person && mayApproveFor(person, task.agent) ? [person.name] : undefined;
    };
    // Where the owner has left, or may no longer decide, someone else must hear of it. One who is nobody known is an
    // application's user, whom that application tells.
    const owner = called(task.owner) ?? called(task.owner, roster.removed);
    const standIns =
      !owner || inCharge(owner.name)
        ? []
        : (inCharge((await directory.find('agent', task.agent))?.owner) ?? admins);
    const names = [owner?.name, ...standIns, ...approvers, ...members, ...(gate?.stuck ? admins : [])];
    const asked = roster.people.filter((person) => names.includes(person.name) && canSee(person, agent));
    const now = roster.absences.length > 0 ? await directory.now() : '';
    const away = awayAmong(asked, roster, agent, now);
    const people = roster.people.filter(
      (person) => asked.includes(person) || away.some(({ cover }) => cover === person.name),
    );
    const [choices, linked] = await Promise.all([directory.all('notifications'), directory.all('chat-link')]);
    const hearers = hearersOf({ platform, called: people, task, gate, roster, choices, now });
    const links = placesOf(platform, hearers, linked);
    return { task: taskView(task), away, links };
  }

  /** `fromTask` may be the source's key or its id. */
  async sourceOf(workspace: string, { delegation, internal }: GateState): Promise<TaskState | undefined> {
    if (!delegation?.fromTask) return undefined;
    const { fromAgent, fromTask } = delegation;
    const byKey = taskIdOf(await this.directories.of(workspace).idSalt(), fromAgent, fromTask);
    const task = await this.reader
      .task(workspace, internal.sourceTaskId ?? byKey, escaped(fromTask))
      .catch(unlessErased);
    return task?.agent === fromAgent ? task : undefined;
  }
}

/** The absences of these people whose cover may decide for the agent. */
function awayAmong(people: Person[], roster: Roster, agent: string, now: string): Absence[] {
  const approves = (name: string, among: readonly Person[]) =>
    among.some((person) => person.name === name && mayApproveFor(person, agent));
  const absences = roster.absences.filter(
    ({ person, cover }) => approves(person, people) && approves(cover, roster.people),
  );
  return absences.filter((absence) => isAway(absence, now));
}
