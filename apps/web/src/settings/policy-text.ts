// What a text in the editor means. It is the whole policy, unlike a file, which keeps the parts that it leaves out.
import type { PolicyVersion } from '@holdpoint/client';
import { PolicyTextError, printYaml, readPolicyText } from '@holdpoint/console/policy-text';
import type { AgentPolicy } from '@holdpoint/contracts';
import { canonicalJson } from '@holdpoint/contracts/json';

const NEW_AGENT: AgentPolicy = {
  interactive: { default: 'manual', rules: [] },
  unattended: { default: 'manual', rules: [] },
  tools: 'all',
  claimWithinSeconds: 3600,
  ignoreDanger: [],
};
const PARTS = [...Object.keys(NEW_AGENT), 'terminal'] as (keyof AgentPolicy)[];

/** A part that is missing is a new agent's. The shape of the rest is the server's to check. */
export function readPolicy(text: string) {
  const { value, locate } = readPolicyText('policy.yaml', text);
  const given = value as Record<string, unknown>;
  const leftOut = Object.fromEntries(Object.entries(NEW_AGENT).filter(([part]) => !(part in given)));
  return { policy: { terminal: {}, ...given, ...leftOut } as AgentPolicy, leftOut, locate };
}

function readIfAble(text: string) {
  try {
    return readPolicy(text);
  } catch (error) {
    if (error instanceof PolicyTextError) return undefined;
    throw error;
  }
}

/** The server fills in an empty list of rules. */
const withoutEmpty = (key: string, value: unknown) =>
  key === 'rules' && Array.isArray(value) && value.length === 0 ? undefined : value;
const meaningOf = (policy: object) =>
  canonicalJson(JSON.parse(JSON.stringify({ terminal: {}, ...policy }, withoutEmpty)));

const texts = new WeakMap<PolicyVersion, string>();

/** As it was typed, if that says just what was saved. The server takes any text as the source. */
export function textOfPolicy(version: PolicyVersion): string {
  const known = texts.get(version);
  if (known !== undefined) return known;
  const { source = '' } = version;
  const given = PARTS.filter((part) => version[part]);
  const saved = Object.fromEntries(given.map((part) => [part, version[part]]));
  const typed = readIfAble(source)?.policy;
  const text = typed && meaningOf(typed) === meaningOf(saved) ? source : printYaml(saved);
  texts.set(version, text);
  return text;
}

/** With the parts that it leaves out, so that a difference shows all that changes. */
export function spelledOut(text: string): string {
  const leftOut = readIfAble(text)?.leftOut ?? {};
  if (Object.keys(leftOut).length === 0) return text;
  return `${text.trimEnd()}\n# Left out, and so as for a new agent:\n${printYaml(leftOut)}`;
}
