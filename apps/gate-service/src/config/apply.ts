import { type Config, invalidFields, LIMITS, type MaskPattern } from '@holdpoint/contracts';
import { directoryIn } from '../directory';
import { recheckPendingGates } from '../gates';
import { ruleOpenGatesAgain } from '../policy';
import { addAgents, applyAgents, applyRules, pruneAgents, weakSpots } from './agents';
import { type Applying, notIn } from './applying';
import { applyGroups, applyPeople, assertCallerStays, pruneGroups, prunePeople } from './people';

/** Runs the commands that make the workspace equal to the configuration. The first refusal undoes them all. */
export async function applyConfig(run: Applying, config: Config): Promise<void> {
  const { unit, origin } = run;
  const { people, groups, agents, rules, masking } = config;
  if (people) assertCallerStays(run, await directoryIn(unit).all('person'), people);

  // Removals come first, so that an entry which still names what has gone is refused.
  if (agents) await pruneAgents(run, agents);
  if (groups) await pruneGroups(run, groups);
  if (people) await prunePeople(run, people);

  await addAgents(run, agents ?? []);
  await applyPeople(run, people ?? []);
  await applyGroups(run, groups ?? []);
  // Before the policies, so that a rule which moves from an agent to the workspace withdraws no gate on its way.
  const hasNewRules = rules && (await applyRules(run, rules));
  await applyAgents(run, agents ?? []);
  if (masking) await applyPatterns(run, masking);

  if (hasNewRules)
    for (const agent of await directoryIn(unit).all('agent')) await ruleOpenGatesAgain(unit, origin, agent);
  if (run.changes.length > 0) await recheckPendingGates(unit);
  for await (const warning of weakSpots(unit)) run.warnings.push(warning);
}

/** The patterns that are in force once these are applied. */
export const patternsAfter = (saved: MaskPattern[], entries: MaskPattern[] | undefined, prune: boolean) =>
  entries ? [...entries, ...(prune ? [] : notIn(entries, saved))] : saved;

async function applyPatterns(run: Applying, entries: MaskPattern[]): Promise<void> {
  const { unit, origin, changes } = run;
  const saved = await directoryIn(unit).patterns();
  const changesBefore = changes.length;
  for (const { name, pattern } of notIn(entries, saved)) run.prunes({ kind: 'pattern', name }, { pattern });
  for (const { name, pattern } of entries) {
    const before = saved.find((each) => each.name === name);
    run.differs({ kind: 'pattern', name }, before ? { pattern: before.pattern } : null, { pattern });
  }
  if (changes.length === changesBefore) return;
  const patterns = patternsAfter(saved, entries, run.prune);
  if (patterns.length > LIMITS.maskPatterns) {
    const message = `makes more than ${LIMITS.maskPatterns} with the patterns that it leaves out; prune those`;
    throw invalidFields([{ path: ['masking'], message }]);
  }
  await unit.record('holdpoint.masking.saved.v1', unit.workspace, { ...origin, patterns });
}
