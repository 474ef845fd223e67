// A policy's text as it was typed. The server keeps it unread, so nothing says that it matches the policy.
import { escapeLine, printYaml } from '@holdpoint/console/policy-text';
import { AgentPolicy, LIMITS, type PolicyChange, type PolicyVersion } from '@holdpoint/contracts';
import { CliError } from '@holdpoint/contracts/cli-error';
import { changedParts, type Part } from './changes';
import { parsePolicyFile } from './policy-file';
import { partsOf, toYaml } from './print';

const HEADING = /^# Version \d+ of the policy of the agent \S+\n/;

/** What `get` prints: the text with its comments where that says exactly this policy, and hides nothing. */
export function fileOf(policy: PolicyVersion): string {
  const heading = `# Version ${policy.version} of the policy of the agent ${policy.agent}\n`;
  const { source } = policy;
  return heading + ((source && isVisible(source) && completed(source, policy)) || toYaml(policy));
}

/** What `apply` sends with a file. The heading that `get` gave it would be wrong from then on. */
export function sourceOf(text: string): string | undefined {
  const source = text.replace(HEADING, '');
  // It must never be what takes a save past the size of a request.
  const fits =
    source.length <= LIMITS.policySourceLength &&
    2 * Buffer.byteLength(JSON.stringify(source)) < LIMITS.bodyBytes;
  return fits ? source : undefined;
}

const isVisible = (text: string) => text.split('\n').every((row) => escapeLine(row) === row);

/** With the parts that it leaves out, since whoever applies the file elsewhere must get the whole policy. */
function completed(source: string, policy: AgentPolicy): string | undefined {
  const given = changeIn(source);
  if (!given) return undefined;
  const missing = Object.entries(partsOf(policy)).filter(([part]) => given[part as Part] === undefined);
  const text =
    source.replace(/\n?$/, '\n') + (missing.length > 0 ? printYaml(Object.fromEntries(missing)) : '');
  // Read as it will be printed, below a comment.
  const whole = AgentPolicy.safeParse(changeIn(`#\n${text}`)).data;
  return whole && changedParts(whole, policy).length === 0 ? text : undefined;
}

function changeIn(text: string): PolicyChange | undefined {
  try {
    return parsePolicyFile('', Buffer.from(text)).change;
  } catch (error) {
    if (error instanceof CliError) return undefined;
    throw error;
  }
}
