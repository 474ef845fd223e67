import { type AgentEntry, type AgentPolicy, type Config, Preset } from '@holdpoint/contracts';
import { initialPolicy } from '@holdpoint/policy';
import { directoryIn } from '../directory';
import { workspaceRulesIn } from '../policy';
import type { UnitOfWork } from '../store';
import { stateOfAgent } from './agents';
import { isSame } from './applying';
import { stateOfGroup, stateOfPerson } from './people';

/** All that the log knows of the configuration, without what is as by default. Its rules are not masked yet. */
export async function configIn(unit: UnitOfWork, mapped: string[]): Promise<Config> {
  const directory = directoryIn(unit);
  const people = await directory.all('person');
  const agents: AgentEntry[] = [];
  for (const agent of await directory.all('agent')) {
    const { owner, labels, policy } = await stateOfAgent(unit, agent);
    agents.push({ name: agent.name, owner, ...(!isSame(labels, {}) && { labels }), ...briefly(policy) });
  }
  return {
    people: people.flatMap((person) => {
      const { email, roles, agents } = stateOfPerson(person);
      const entry = { name: person.name, ...(agents !== 'all' && { agents }) };
      // All that a file says of someone from company sign-in is which agents they are limited to.
      if (person.identity) return entry.agents ? entry : [];
      return { name: person.name, email, roles, agents: entry.agents };
    }),
    groups: (await directory.groups()).map((group) => ({
      name: group.name,
      ...stateOfGroup(people, mapped, group),
    })),
    rules: (await workspaceRulesIn(unit)).rules,
    agents,
    masking: await directory.patterns(),
  };
}

function briefly(policy: AgentPolicy): Pick<AgentEntry, 'preset' | 'policy'> {
  const preset = Preset.options.find((each) => isSame(initialPolicy(each), policy));
  if (preset) return { preset };
  const initial: Record<string, unknown> = initialPolicy();
  const parts = Object.entries(policy).filter(([part, value]) => !isSame([value], [initial[part]]));
  return { policy: Object.fromEntries(parts) };
}
