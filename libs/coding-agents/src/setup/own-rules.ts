// Takes over the allow rules that a user has given a coding agent, so that Holdpoint does not ask what they have answered.
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AskInput, Holdpoint } from '@holdpoint/client';
import { type Effect, isProjectEdit, type Policy, type Rule } from '@holdpoint/contracts';
import { maskReply } from '@holdpoint/masking';

/** One of the agent's own allow rules. */
export interface OwnRule {
  /** As its user wrote it. */
  text: string;
  file: string;
  /** The project that it is for, unless it is for all. */
  root?: string;
  /** Left out where the rule's form is not understood. */
  covers?: {
    /** A typical call that it allows. Ours allows no other kind of effect than this one has. */
    sample: Extract<AskInput, { kind: 'tool' }>;
    /** Matches no call that the agent's own does not. */
    match: Pick<Rule, 'tool' | 'server' | 'when'>;
  };
}

export type Takeover = Pick<OwnRule, 'text' | 'file'> &
  ({ status: 'offered'; rule: Rule } | { status: 'allowed' } | { status: 'left'; why: string });

/** What would become of each, by the server's own rulings. It changes nothing. */
export async function planTakeover(admin: Holdpoint, agent: string, rules: OwnRule[]): Promise<Takeover[]> {
  if (rules.length === 0) return [];
  const { interactive, terminal } = await admin.getPolicy(agent);
  // They are in force as they are.
  if (terminal?.keepChecks) return [];
  const planned: Takeover[] = [];
  for (const own of rules) {
    const { text, file } = own;
    const found = await translate(admin, agent, interactive, own);
    if (typeof found === 'string') planned.push({ text, file, status: 'left', why: found });
    else if (!found) planned.push({ text, file, status: 'allowed' });
    else if (!planned.some((each) => 'rule' in each && JSON.stringify(each.rule) === JSON.stringify(found)))
      planned.push({ text, file, status: 'offered', rule: found });
  }
  return planned;
}

/** They go last, so that every rule that is there already still comes first. */
export async function takeOver(admin: Holdpoint, agent: string, planned: Takeover[]): Promise<number> {
  const rules = planned.flatMap((each) => (each.status === 'offered' ? each.rule : []));
  const { interactive } = await admin.getPolicy(agent);
  return (await admin.savePolicy(agent, { interactive: withRules(interactive, rules) })).version;
}

const withRules = (policy: Policy, more: Rule[]): Policy => ({
  ...policy,
  rules: [...policy.rules, ...more],
});

/** Our rule, null if none is needed, or why there can be none. */
async function translate(
  admin: Holdpoint,
  agent: string,
  policy: Policy,
  { text, root, covers }: OwnRule,
): Promise<Rule | string | null> {
  // A policy is stored as it is typed.
  if (maskReply(text, []).masked) return 'it holds a secret';
  if (!covers) return 'effects cannot express it';
  const folder = root ?? join(homedir(), 'projects', 'any');
  const ask = { ...covers.sample, context: { cwd: folder, root: folder, home: homedir() } };
  const { ruling, effects = [] } = await admin.testPolicy(agent, { ask });
  if (ruling.outcome === 'allow') return null;
  if (ruling.cause === 'danger') return 'it is dangerous';
  if (ruling.cause !== 'default') return 'a rule already has a say';
  if (effects.some(({ grantable }) => grantable === 'never')) return 'what it does is not known beforehand';

  const conditions = [
    root && `has(context.root) && context.root == ${JSON.stringify(root)}`,
    covers.match.when,
    `(${[...new Set((ruling.uncovered ?? effects).map(conditionFor))].join(' || ')})`,
  ];
  const when = conditions.filter(Boolean).join(' && ');
  const rule: Rule = { ...covers.match, when, ruling: 'allow', description: `The agent's own rule ${text}` };
  const tried = await admin.testPolicy(agent, { ask, draft: { interactive: withRules(policy, [rule]) } });
  return tried.ruling.outcome === 'allow' ? rule : 'effects cannot express it';
}

function conditionFor(effect: Effect): string {
  const same = `effect.kind == '${effect.kind}' && effect.place == '${effect.place}'`;
  return isProjectEdit(effect) ? `${same} && task.mode != 'ask_edits'` : same;
}
