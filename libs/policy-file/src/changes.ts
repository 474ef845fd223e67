import { bad, faint, good, indented, type Line, line, verbatim, warning } from '@holdpoint/console';
import { printYaml } from '@holdpoint/console/policy-text';
import { AgentPolicy, type PolicyChange } from '@holdpoint/contracts';
import { initialPolicy } from '@holdpoint/policy';
import { structuredPatch } from 'diff';
import { partsOf, toYaml } from './print';

export type Part = keyof AgentPolicy;

export function changedParts(before: AgentPolicy, after: AgentPolicy): Part[] {
  const [old, current] = [partsOf(before), partsOf(after)];
  return AgentPolicy.keyof().options.filter(
    (part) => JSON.stringify(old[part]) !== JSON.stringify(current[part]),
  );
}

/** The saved parts that a file leaves out, and so leaves in force. One that is as in a new policy is no news. */
export const partsLeftOut = (saved: AgentPolicy, change: PolicyChange): Part[] =>
  changedParts(initialPolicy(), saved).filter((part) => change[part] === undefined);

export function leftOutLines(saved: AgentPolicy, leftOut: Part[]): Line[] {
  if (leftOut.length === 0) return [];
  const yamlOf = (policy: AgentPolicy) => {
    const parts = partsOf(policy);
    const text = printYaml(Object.fromEntries(leftOut.map((part) => [part, parts[part] ?? {}])));
    return indented(verbatim(text));
  };
  return [
    warning(
      `Still in force, because the file leaves ${leftOut.length > 1 ? 'them' : 'it'} out: ${leftOut.join(', ')}`,
    ),
    ...yamlOf(saved),
    line('To go back to the default, add to the file:'),
    ...yamlOf(initialPolicy()),
  ];
}

/** A diff of the two as files. */
export const changeLines = (before: AgentPolicy, after: AgentPolicy): Line[] =>
  diffLines(toYaml(before), toYaml(after));

export function diffLines(before: string, after: string): Line[] {
  const { hunks } = structuredPatch('', '', before, after, '', '', { context: 3 });
  const styles: Record<string, typeof faint> = { '+': good, '-': bad };
  return hunks.flatMap(({ lines }, index) => [
    ...(index > 0 ? [faint('  …')] : []),
    ...lines.map((row) => (styles[row.charAt(0)] ?? faint)(`${row.charAt(0)} ${row.slice(1)}`)),
  ]);
}
