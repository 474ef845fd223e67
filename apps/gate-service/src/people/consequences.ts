// What a change to people or groups would do to rules, pending gates and agents.
import type { Consequences, PlannedChange, Rule } from '@holdpoint/contracts';
import { approversOf, decide, type GateState, type Roster, type TaskState } from '@holdpoint/gate';
import { rulesIn } from '@holdpoint/policy';
import { directoryIn, notFound } from '../directory';
import { gatesAtStake, taskIn } from '../gates';
import { policyIn, whyRuleIsStuck, workspaceRulesIn } from '../policy';
import type { UnitOfWork } from '../store';

const GATES_LISTED = 100;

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
