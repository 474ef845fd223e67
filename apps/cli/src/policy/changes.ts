import { bad, faint, good, indented, type Line, line, warning } from '@holdpoint/console';
import { printYaml } from '@holdpoint/console/policy-text';
import { AgentPolicy, type PolicyChange } from '@holdpoint/contracts';
import { initialPolicy } from '@holdpoint/policy';
import { structuredPatch } from 'diff';
import { partsOf, toYaml } from './file/print';

export type Part = keyof AgentPolicy;

export function changedParts(before: AgentPolicy, after: AgentPolicy): Part[] {
  const [old, current] = [partsOf(before), partsOf(after)];
  return AgentPolicy.keyof().options.filter(
    (part) => JSON.stringify(old[part]) !== JSON.stringify(current[part]),
  );
}

/** The saved parts that a file leaves out, and so leaves in force. One that is as in a new policy is no news. */
export const keptParts = (saved: AgentPolicy, change: PolicyChange): Part[] =>
  changedParts(initialPolicy(), saved).filter((part) => change[part] === undefined);

export function keptLines(saved: AgentPolicy, kept: Part[]): Line[] {
  if (kept.length === 0) return [];
  const yamlOf = (policy: AgentPolicy) => {
    const parts = partsOf(policy);
    const text = printYaml(Object.fromEntries(kept.map((part) => [part, parts[part]])));
    return indented(
      text
        .trimEnd()
        .split('\n')
        .map((row) => line(row)),
    );
  };
  return [
    warning(
      `Still in force, because the file leaves ${kept.length > 1 ? 'them' : 'it'} out: ${kept.join(', ')}`,
    ),
    ...yamlOf(saved),
    line('To go back to the default, add to the file:'),
    ...yamlOf(initialPolicy()),
  ];
}

/** A diff of the two as files. */
export function changeLines(before: AgentPolicy, after: AgentPolicy): Line[] {
  const { hunks } = structuredPatch('', '', toYaml(before), toYaml(after), '', '', { context: 3 });
  const styles: Record<string, typeof faint> = { '+': good, '-': bad };
  return hunks.flatMap(({ lines }, index) => [
    ...(index > 0 ? [faint('  …')] : []),
    ...lines.map((row) => (styles[row.charAt(0)] ?? faint)(`${row.charAt(0)} ${row.slice(1)}`)),
  ]);
}
