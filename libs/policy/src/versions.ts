import type { AgentPolicy, PolicyChange, Preset, Rule, TerminalPolicy } from '@holdpoint/contracts';

const PRESETS: Record<Preset, Rule[]> = {
  coding: [
    {
      when: "effect.kind == 'read' && effect.place == 'project'",
      ruling: 'allow',
      description: 'It only reads in the project.',
    },
    {
      when: "effect.kind in ['read', 'write', 'delete'] && effect.place in ['scratch', 'agent']",
      ruling: 'allow',
      description: "It keeps to temporary files and the agent's own notes.",
    },
    {
      when: "effect.kind == 'write' && effect.place == 'project' && task.mode != 'ask_edits'",
      ruling: 'allow',
      description: 'It writes in the project.',
    },
  ],
  backstop: [],
};

const BACKSTOP_TERMINAL: TerminalPolicy = { answers: true, cardAfterSeconds: 5, keepChecks: true };

const CODING_OF_0_1_0: Rule[] = [
  { when: "file.action == 'read'", ruling: 'allow', description: 'The tool only reads files.' },
  {
    boundary: 'command',
    when: "risk.level == 'read_only'",
    ruling: 'allow',
    description: 'The command only reads.',
  },
  {
    when: "file.action == 'edit' && file.inWorkingFolder && !file.runsCode && task.mode != 'ask_edits'",
    ruling: 'allow',
    description: 'The edit is inside the working folder.',
  },
];

/**
 * The policy with today's `coding` rules in the place of 0.1.0's, or null if it has none. Only a list that is still
 * just the preset is touched: beside other rules, the new ones could allow what a later rule denies.
 */
export function upgradePreset(current: AgentPolicy): AgentPolicy | null {
  const essence = (rules: Rule[]) =>
    JSON.stringify(
      rules.map((rule) =>
        Object.entries(rule)
          .filter(([name, value]) => name !== 'description' && value != null)
          .sort(),
      ),
    );
  const [interactive, unattended] = [current.interactive, current.unattended].map((policy) =>
    essence(policy.rules) === essence(CODING_OF_0_1_0)
      ? { ...policy, rules: initialPolicy('coding').interactive.rules }
      : undefined,
  );
  return interactive || unattended ? changePolicy(current, { interactive, unattended }) : null;
}

/** A new agent's first version. */
export function initialPolicy(preset?: Preset): AgentPolicy {
  const rules = () => (preset ? PRESETS[preset].map((rule) => ({ ...rule })) : []);
  const fallback = preset === 'backstop' ? 'allow' : 'manual';
  return {
    interactive: { default: fallback, rules: rules() },
    unattended: { default: fallback, rules: rules() },
    tools: 'all',
    claimWithinSeconds: 3600,
    ignoreDanger: [],
    ...(preset === 'backstop' && { terminal: { ...BACKSTOP_TERMINAL } }),
  };
}

/**
 * A part that is sent replaces the old one whole; one left out is kept. So is `keepChecks`, since without it the
 * backstop's `allow` would silence the agent's own checks.
 */
export function changePolicy(current: AgentPolicy, change: PolicyChange): AgentPolicy {
  const keepChecks = change.terminal?.keepChecks ?? current.terminal?.keepChecks;
  const terminal = { ...(change.terminal ?? current.terminal), ...(keepChecks && { keepChecks }) };
  return {
    interactive: change.interactive ?? current.interactive,
    unattended: change.unattended ?? current.unattended,
    tools: change.tools ?? current.tools,
    claimWithinSeconds: change.claimWithinSeconds ?? current.claimWithinSeconds,
    ignoreDanger: change.ignoreDanger ?? current.ignoreDanger,
    ...((terminal.answers || keepChecks) && { terminal }),
  };
}
