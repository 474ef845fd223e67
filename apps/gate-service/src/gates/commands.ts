// Runs the aggregate inside a unit of work.
import { type EventType, type Gate, isGateEvent } from '@holdpoint/contracts';
import {
  type Command,
  decide,
  type Decided,
  type GateState,
  needsOpenGates,
  nextDue,
  type Scope,
} from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import { Authority, type Caller, canSee } from '../callers';
import { directoryIn, notFound } from '../directory';
import type { UnitOfWork } from '../store';
import { gateStream, taskStream } from './ids';
import { expecting, gateIn, GateProjection, TaskProjection } from './projections';
import { gateAfter, orThrow } from './refusals';
import { traceGate } from './trace';

/** After these, a gate waits for people who were not asked before. */
const ASKS_PEOPLE = new Set<EventType>([
  'holdpoint.gate.requested.v1',
  'holdpoint.gate.reviewed.v1',
  'holdpoint.gate.escalated.v1',
]);

/** Runs a command on a task, and appends what it decides. */
export async function runCommand(unit: UnitOfWork, taskId: string, command: Command): Promise<Decided> {
  const named = 'gateId' in command ? await gateIn(unit, command.gateId) : undefined;
  const gates = new Map(named && [[named.id, named]]);
  const revised = command.type === 'open' && command.revision?.gateId;
  if (revised) gates.set(revised, (await gateIn(unit, revised))!);
  const task = await unit.of(TaskProjection).records.get(taskId);
  const scope: Scope = { task: task?.state ?? null, gates };
  if (needsOpenGates(scope, command, unit.now)) {
    for (const gate of await openGates(unit, taskId)) gates.set(gate.id, gate);
  }
  for (const gate of gates.values()) unit.mindDeadline(nextDue(gate)?.at);
  const decided = decide(scope, command, unit.now);

  const versions = new Map([...gates.values()].map(({ id, version }) => [gateStream(id), version]));
  versions.set(taskStream(taskId), task?.version ?? 0);
  await unit.append(
    decided.facts.map((fact) => {
      const stream = isGateEvent(fact) ? gateStream(fact.subject) : taskStream(taskId);
      const version = (versions.get(stream) ?? 0) + 1;
      versions.set(stream, version);
      return { fact, stream, version, agent: fact.data.agent, task: taskId };
    }),
  );
  for (const { type, subject } of decided.facts) if (ASKS_PEOPLE.has(type)) await recheck(unit, subject);
  return decided;
}

/** Holds a pending gate against the people and groups that there are now. */
export async function recheck(unit: UnitOfWork, gateId: string): Promise<void> {
  const gate = await gateIn(unit, gateId);
  if (gate?.status === 'pending')
    await runCommand(unit, gate.task.id, {
      type: 'recheck',
      gateId,
      roster: await directoryIn(unit).roster(),
    });
}

export async function openGates(unit: UnitOfWork, taskId: string): Promise<GateState[]> {
  await unit.flush();
  const rows = await unit.sql.query<{ id: string }>(
    'SELECT id FROM gate.gates WHERE workspace = $1 AND task = $2 AND is_open ORDER BY position',
    [unit.workspace, taskId],
  );
  for (const { id } of rows) unit.of(GateProjection).records.expect(id);
  const gates: GateState[] = [];
  for (const { id } of rows) gates.push((await gateIn(unit, id))!);
  return gates;
}

/** The agent's tasks that have an open gate or a grant. */
export async function tasksWithOpenWork(unit: UnitOfWork, agent: string): Promise<string[]> {
  await unit.flush();
  const rows = await unit.sql.query<{ id: string }>(
    `SELECT task AS id FROM gate.gates WHERE workspace = $1 AND agent = $2 AND is_open
     UNION SELECT id FROM gate.tasks WHERE workspace = $1 AND agent = $2 AND has_grants`,
    [unit.workspace, agent],
  );
  return rows.map(({ id }) => id);
}

/** Someone's command on a gate that exists, whichever transport they came by. */
@Injectable()
export class GateCommands {
  constructor(private readonly authority: Authority) {}

  async run(
    caller: Caller,
    gateId: string,
    commandFor: (gate: GateState, unit: UnitOfWork) => Command | Promise<Command>,
  ): Promise<Gate> {
    const answer = await this.authority.commit(
      caller,
      expecting({ gates: [gateId] }),
      async (unit, caller) => {
        const gate = await gateIn(unit, gateId);
        if (!gate || !canSee(caller, gate.agent)) return notFound('gate');
        return gateAfter(unit, gateId, await runCommand(unit, gate.task.id, await commandFor(gate, unit)));
      },
    );
    return traceGate(orThrow(answer));
  }
}
