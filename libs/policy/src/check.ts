import type { AgentPolicy, DangerFamily, FieldError, Rule } from '@holdpoint/contracts';
import type { Target } from './call';
import { conditionError } from './condition';
import { checkCoordinator } from './coordinator';
import { isGlob } from './glob';
import { nameMismatch, READS_EFFECT } from './match';

type Path = FieldError['path'];

const POLICIES = ['interactive', 'unattended'] as const;
const TERMS = ['timeout', 'approvers', 'quorum', 'barOwner', 'remindAfterSeconds', 'escalate'] as const;

const ALWAYS_HELD: Partial<Record<DangerFamily, string>> = {
  holdpoint: 'the agent could then approve its own calls',
  uninspectable: 'a call that cannot be read may hide any other danger',
};

const NO_COORDINATOR =
  "cannot be in a workspace's rules, which only tighten; name it in the delegate's own policy";

/** What is wrong with a policy that has the right shape. Each message continues a sentence that its path starts. */
export function checkPolicy(policy: AgentPolicy): FieldError[] {
  const listed = policy.tools === 'all' ? null : policy.tools.flatMap(targetsNamed);
  return [
    ...POLICIES.flatMap((name) => checkRules(policy[name].rules, [name, 'rules'], listed)),
    ...(policy.tools === 'all' ? [] : policy.tools).flatMap((tool, index) =>
      isGlob(tool) ? { path: ['tools', index], message: 'has a wildcard; list each tool by its name' } : [],
    ),
    ...policy.ignoreDanger.flatMap((family, index) => {
      const why = ALWAYS_HELD[family];
      return why ? { path: ['ignoreDanger', index], message: `cannot be switched off: ${why}` } : [];
    }),
  ];
}

/** The same for a workspace's rules. */
export function checkWorkspaceRules(rules: Rule[]): FieldError[] {
  const message =
    "cannot be allow, since a workspace's rules only tighten; allow it in an agent's policy, or narrow the other rules with when";
  const loosening = rules.flatMap(({ ruling }, index) =>
    ruling === 'allow' ? { path: ['rules', index, 'ruling'], message } : [],
  );
  const coordinated = rules.flatMap(({ coordinator }, index) =>
    coordinator === undefined ? [] : { path: ['rules', index, 'coordinator'], message: NO_COORDINATOR },
  );
  return [...loosening, ...coordinated, ...checkRules(rules, ['rules'], null)];
}

/** The rules of both policies, each with its place. */
export const rulesIn = (policy: AgentPolicy) =>
  POLICIES.flatMap((part) => policy[part].rules.map((rule, index) => ({ part, index, rule })));

/** Every person or group that a rule names. */
export const namesIn = (policy: AgentPolicy) =>
  rulesIn(policy).flatMap(({ part, index, rule }) => namesInRule(rule, part, 'rules', index));

export function namesInRule(rule: Rule, ...place: Path): { name: string; path: Path }[] {
  const at = (names: string[] = [], ...path: Path) =>
    names.map((name, index) => ({ name, path: [...place, ...path, index] }));
  return [...at(rule.approvers, 'approvers'), ...at(rule.escalate?.to, 'escalate', 'to')];
}

function checkRules(rules: Rule[], path: Path, listed: Target[] | null): FieldError[] {
  const firstWith = new Map<string, number>();
  return rules.flatMap((rule, index) => {
    const errors = [...checkRule(rule), ...(listed ? checkListed(rule, listed) : [])];
    const matchesOn = JSON.stringify([rule.tool, rule.server, rule.boundary, rule.when?.trim()]);
    const earlier = firstWith.get(matchesOn);
    // What a limit has no room for goes on to the later rules, but none of them can allow it.
    const followsLimit = earlier !== undefined && rules[earlier - 1]!.limit !== undefined;
    if (earlier === undefined || (followsLimit && rule.ruling !== 'allow'))
      firstWith.set(matchesOn, index + 1);
    else if (followsLimit)
      errors.push({
        path: [],
        message: `repeats rule ${earlier}, and would allow nothing: a call past that rule's limit passes no later allow. Remove one of them`,
      });
    else errors.push({ path: [], message: `repeats rule ${earlier}, which always wins; remove one of them` });
    return errors.map((error) => ({ ...error, path: [...path, index, ...error.path] }));
  });
}

function* checkRule(rule: Rule): Generator<FieldError> {
  if (!(rule.tool ?? rule.server ?? rule.boundary ?? rule.when))
    yield { path: [], message: 'has nothing to match on; give it a tool, server, boundary or when' };
  if (rule.boundary === 'mcp' && rule.tool !== undefined && rule.server === undefined)
    yield { path: ['tool'], message: 'matches no MCP tool without a server; add server, which may be "*"' };
  for (const field of ['tool', 'server'] as const) {
    if (/^\s|\s$|[\p{Cc}\p{Cf}]/u.test(rule[field] ?? ''))
      yield { path: [field], message: 'has a space at one end or an invisible character; type it again' };
    if (/[|,]/.test(rule[field] ?? ''))
      yield { path: [field], message: 'takes one name or glob, not a list; write a rule for each' };
  }
  // These are how Claude Code's own permission rules are written.
  if (/^\w+\(.*\)$/.test(rule.tool ?? ''))
    yield {
      path: ['tool'],
      message: "takes a name alone; say which calls in when, as in shell.scope == 'npm install'",
    };
  if (rule.server === undefined && rule.tool?.startsWith('mcp__'))
    yield {
      path: ['tool'],
      message:
        "names an MCP tool; put the server's name in server, and the tool's own in tool. If your runner sends this very name, compare tool with it in when",
    };
  const message = rule.when === undefined ? null : conditionError(rule.when);
  if (message) yield { path: ['when'], message };
  yield* checkLimit(rule);
  yield* checkCoordinator(rule);
  const timers = [
    { path: ['remindAfterSeconds'], seconds: rule.remindAfterSeconds },
    { path: ['escalate', 'afterSeconds'], seconds: rule.escalate?.afterSeconds },
  ];
  for (const { path, seconds = 0 } of timers) {
    if (rule.timeout?.mode === 'expire' && seconds >= rule.timeout.seconds)
      yield {
        path,
        message: `would never come, as the gate expires after ${rule.timeout.seconds} seconds; shorten it, or lengthen or remove timeout`,
      };
  }
  // Any other rule can come to need a person: by danger, by delegation, or because its condition fails.
  if (rule.ruling === 'deny' && rule.when === undefined) {
    for (const term of TERMS.filter((term) => rule[term] !== undefined))
      yield {
        path: [term],
        message: 'has no effect, as a deny asks nobody; remove it or use the ruling manual',
      };
  }
}

function* checkLimit({ limit, ruling }: Rule): Generator<FieldError> {
  if (!limit) return;
  if (ruling !== 'allow')
    yield { path: ['limit'], message: 'counts only what a rule allows; remove it or use the ruling allow' };
  if (limit.sum === undefined && !Number.isInteger(limit.max))
    yield {
      path: ['limit', 'max'],
      message: 'counts calls, so it must be whole; to add up amounts, give sum',
    };
  for (const field of ['sum', 'per'] as const) {
    const source = limit[field];
    if (source === undefined) continue;
    const readsEffect = READS_EFFECT.test(source.replace(/\.\s*\w+|'[^']*'|"[^"]*"/g, ''));
    const message = readsEffect
      ? 'is worked out once for a call, so it cannot read effect; use effects'
      : conditionError(source);
    if (message) yield { path: ['limit', field], message };
  }
}

function checkListed(rule: Rule, listed: Target[]): FieldError[] {
  const { tool, server } = rule;
  if (tool === undefined && server === undefined) return [];
  const isNamed = (by: Rule) => listed.some((target) => nameMismatch(by, target) === null);
  if (server === undefined && tool?.includes('/')) {
    // That is how a workflow's step is named, and the list holds tools only.
    const meansMcp = targetsNamed(tool).some(
      (meant) =>
        meant.server !== null &&
        !isGlob(meant.server) &&
        isNamed({ ...rule, ...meant, server: meant.server }),
    );
    return meansMcp
      ? [{ path: ['tool'], message: "names an MCP tool; put the server's name in server" }]
      : [];
  }
  if (isNamed(rule)) return [];
  const path = [tool === undefined ? 'server' : 'tool'];
  return [{ path, message: "matches nothing in the agent's tool list; add it to tools or remove the rule" }];
}

/** A server's name and a tool's may both hold a slash, so an entry can be read in several ways. */
function targetsNamed(entry: string): Target[] {
  const readings = [...entry.matchAll(/\//g)].slice(0, 4).map(({ index }) => ({
    server: entry.slice(0, index),
    tool: entry.slice(index + 1),
  }));
  return readings.length > 0 ? readings : [{ server: null, tool: entry }];
}
