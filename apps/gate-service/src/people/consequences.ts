// What a change to people or groups does to rules, pending gates and agents: told before it, and applied with it.
import type { Consequences, PlannedChange, Rule } from '@holdpoint/contracts';
import { approversOf, decide, type GateState, type Roster, type TaskState } from '@holdpoint/gate';
import { rulesIn } from '@holdpoint/policy';
import { directoryIn, notFound } from '../directory';
import { gateIn, GateProjection, recheck, taskIn, unlessNewer } from '../gates';
import { policyIn, whyRuleIsStuck, workspaceRulesIn } from '../policy';
import type { UnitOfWork } from '../store';

const GATES_AT_ONCE = 100;
const GATES_LISTED = 100;

/** After a change, in its transaction: drops the votes that no longer count, and says which gates are stuck. */
export async function recheckPendingGates(unit: UnitOfWork): Promise<void> {
  for await (const { id } of gatesAtStake(unit, await directoryIn(unit).roster())) await recheck(unit, id);
}

export async function consequencesOf(unit: UnitOfWork, change: PlannedChange): Promise<Consequences> {
  const before = await directoryIn(unit).roster();
  const after = rosterAfter(before, change);
  const agents = await directoryIn(unit).all('agent');
  const found: Consequences = { rules: [], workspaceRules: [], gates: [], gateCount: 0, agents: [] };
  const { rules: above } = await workspaceRulesIn(unit);

  for (const { name: agent, owner, policyVersion } of agents) {
    const loses = (names: string[] | null) => {
      const left = approversOf(after, agent, names);
      return approversOf(before, agent, names).some(({ id }) => !left.some((each) => each.id === id));
    };
    const isRemoved = owner === change.person && !after.people.some(({ name }) => name === owner);
    if (isRemoved || (owner === change.person && loses([owner]))) found.agents.push(agent);
    const lossTo = (rule: Rule) => {
      const named = [...(rule.approvers ?? []), ...(rule.escalate?.to ?? [])];
      const stuck = whyRuleIsStuck(after, agent, rule);
      const namesIt = named.includes(change.person ?? change.group!) || loses(named);
      return namesIt || (stuck && !whyRuleIsStuck(before, agent, rule)) ? { stuck } : undefined;
    };
    for (const { part, index, rule } of rulesIn((await policyIn(unit, agent, policyVersion))!)) {
      const loss = lossTo(rule);
      if (loss) found.rules.push({ agent, policy: part, rule: index + 1, ...loss });
    }
    for (const [index, rule] of above.entries()) {
      const [loss, listed] = [lossTo(rule), found.workspaceRules.find((each) => each.rule === index + 1)];
      if (loss && listed) listed.stuck ??= loss.stuck;
      else if (loss) found.workspaceRules.push({ rule: index + 1, ...loss });
    }
  }

  for await (const gate of gatesAtStake(unit, after)) {
    const { stuck, approval } = rechecked(gate, (await taskIn(unit, gate.task.id))!, after, unit.now);
    const isAffected = (stuck && !gate.stuck) || approval.votes.length < gate.approval.votes.length;
    if (isAffected && found.gateCount++ < GATES_LISTED)
      found.gates.push({ id: gate.id, agent: gate.agent, stuck });
  }
  return found;
}

function rechecked(gate: GateState, task: TaskState, roster: Roster, now: string): GateState {
  const scope = { task, gates: new Map([[gate.id, gate]]) };
  return decide(scope, { type: 'recheck', gateId: gate.id, roster }, now).scope.gates.get(gate.id)!;
}

function rosterAfter(roster: Roster, { person, roles, agents, group, members = [] }: PlannedChange): Roster {
  if (group)
    return {
      ...roster,
      groups: [...roster.groups.filter(({ name }) => name !== group), { name: group, members }],
    };
  const before = roster.people.find(({ name }) => name === person);
  if (roster.removed.some(({ name, suspended }) => name === person && suspended)) return roster;
  if (!before) throw notFound('person');
  const people = roster.people.filter((each) => each !== before);
  if (!roles && !agents) return { ...roster, people, removed: [...roster.removed, before] };
  return {
    ...roster,
    people: [...people, { ...before, roles: roles ?? before.roles, agents: agents ?? before.agents }],
  };
}

/** The pending gates that name their approvers or their number, and all those of an agent that has no approver. */
async function* gatesAtStake(unit: UnitOfWork, roster: Roster): AsyncGenerator<GateState> {
  await unit.flush();
  const agents = await directoryIn(unit).all('agent');
  const unstaffed = agents.flatMap(({ name }) => (approversOf(roster, name, null).length === 0 ? name : []));
  const rows = await unit.sql.query<{ id: string }>(
    `SELECT id FROM gate.gates
     WHERE workspace = $1 AND is_open AND status = 'pending' AND (is_narrow IS NOT false OR agent = ANY($2)) ORDER BY position`,
    [unit.workspace, unstaffed],
  );
  while (rows.length > 0) {
    const some = rows.splice(0, GATES_AT_ONCE);
    for (const { id } of some) unit.of(GateProjection).records.expect(id);
    for (const { id } of some) yield* await unlessNewer(gateIn(unit, id).then((gate) => gate!));
  }
}
