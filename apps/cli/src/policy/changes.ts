import { bad, faint, good, type Line } from '@holdpoint/console';
import { AgentPolicy } from '@holdpoint/contracts';
import { structuredPatch } from 'diff';
import { partsOf, toYaml } from './file/print';

export function changedParts(before: AgentPolicy, after: AgentPolicy): string[] {
  const [old, current] = [partsOf(before), partsOf(after)];
  return AgentPolicy.keyof().options.filter(
    (part) => JSON.stringify(old[part]) !== JSON.stringify(current[part]),
  );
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
