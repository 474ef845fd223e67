// What a workspace's configuration says, and what is wrong with it, as far as that shows without the workspace.
import {
  type AgentEntry,
  type AgentPolicy,
  type Config,
  type FieldError,
  folded,
} from '@holdpoint/contracts';
import { checkPolicy, checkWorkspaceRules } from './check';
import { changePolicy, initialPolicy } from './versions';

/** The whole policy: a part that is left out is a new agent's, and a preset's rules follow the entry's own. */
export function policyOfEntry({ preset, policy = {} }: AgentEntry): AgentPolicy {
  const base = initialPolicy(preset);
  const [interactive, unattended] = (['interactive', 'unattended'] as const).map((part) => {
    const own = policy[part];
    return own && { ...own, rules: [...own.rules, ...base[part].rules] };
  });
  return changePolicy(base, { ...policy, interactive, unattended });
}

export function checkConfig(config: Config): FieldError[] {
  const { rules = [], agents = [] } = config;
  return [
    ...repeatedNames(config, 'people', 'groups'),
    ...repeatedNames(config, 'agents'),
    ...repeatedNames(config, 'masking'),
    ...checkWorkspaceRules(rules),
    ...agents.flatMap((entry, index) =>
      checkPolicy(policyOfEntry(entry)).map(({ path, message }) => ({
        path: ['agents', index, 'policy', ...path],
        message,
      })),
    ),
  ];
}

function repeatedNames(
  config: Config,
  ...sections: ('people' | 'groups' | 'agents' | 'masking')[]
): FieldError[] {
  const first = new Map<string, string>();
  return sections.flatMap((section) =>
    (config[section] ?? []).flatMap(({ name }, index) => {
      const earlier = first.get(folded(name));
      if (earlier)
        return {
          path: [section, index, 'name'],
          message: `is also the name of ${earlier}; give each its own`,
        };
      first.set(folded(name), `${section}[${index}]`);
      return [];
    }),
  );
}
