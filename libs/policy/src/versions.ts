import type { AgentPolicy, PolicyChange, Preset, Rule } from '@holdpoint/contracts';

const PRESETS: Record<Preset, Rule[]> = {
  coding: [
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
  ],
};

/** A new agent's first version. */
export function initialPolicy(preset?: Preset): AgentPolicy {
  const rules = () => (preset ? PRESETS[preset].map((rule) => ({ ...rule })) : []);
  return {
    interactive: { default: 'manual', rules: rules() },
    unattended: { default: 'manual', rules: rules() },
    tools: 'all',
    claimWithinSeconds: 3600,
    ignoreDanger: [],
  };
}

/** A part that is sent replaces the old one whole; one left out is kept. */
export function changePolicy(current: AgentPolicy, change: PolicyChange): AgentPolicy {
  return {
    interactive: change.interactive ?? current.interactive,
    unattended: change.unattended ?? current.unattended,
    tools: change.tools ?? current.tools,
    claimWithinSeconds: change.claimWithinSeconds ?? current.claimWithinSeconds,
    ignoreDanger: change.ignoreDanger ?? current.ignoreDanger,
  };
}
