// The commands that read and change an agent's policy versions.
import { count, good, idOf, line, resolveTask, table } from '@holdpoint/console';
import type { PolicyVersion } from '@holdpoint/contracts';
import { changePolicy } from '@holdpoint/policy';
import {
  changedParts,
  changeLines,
  fileOf,
  leftOutLines,
  type Part,
  partsLeftOut,
  readPolicyFile,
  sourceOf,
  toJson,
} from '@holdpoint/policy-file';
import type { Command } from 'commander';
import { connect, locatedIn, outputOf } from '../frame';

interface OfAgent {
  agent: string;
}

export async function get(command: Command): Promise<void> {
  const { agent, version } = command.opts<OfAgent & { version?: number }>();
  const policy = await (await connect(command)).getPolicy(agent, { version });
  // Written as it is, never wrapped or coloured: this is a file.
  process.stdout.write(outputOf(command).json ? toJson(policy) : fileOf(policy));
}

export async function check(path: string, command: Command): Promise<void> {
  const { name, change } = await readPolicyFile(path);
  const parts = (['interactive', 'unattended'] as const).map((part) => {
    const policy = change[part];
    const summary = policy
      ? `${count(policy.rules.length, 'rule')}, then ${policy.default}`
      : 'kept as it is';
    return line(`  ${part}: ${summary}`);
  });
  outputOf(command).result(change, [line(good('Valid: '), name), ...parts]);
}

export async function apply(path: string, command: Command): Promise<void> {
  const { agent, dryRun } = command.opts<OfAgent & { dryRun?: boolean }>();
  const file = await readPolicyFile(path);
  const client = await connect(command);
  const before = await client.getPolicy(agent);
  const wanted = changePolicy(before, file.change);
  const changed = changedParts(before, wanted);
  const leftOut = partsLeftOut(before, file.change);
  const source = sourceOf(file.text);
  const located = locatedIn(file);

  // Only the server knows the people, and it checks a draft as it would a save.
  if (dryRun && changed.length > 0)
    await client.testPolicy(agent, { ask: { kind: 'plan', text: '-' }, draft: file.change }).catch(located);

  // A save ends the agent's grants, which a file that is applied on every deploy should not do for nothing.
  if (changed.length === 0 || dryRun) {
    const hasNewComments =
      /(^|\s)#/.test(source ?? '') && source !== before.source && source !== sourceOf(fileOf(before));
    const news = changed.length === 0 ? 'Nothing to change' : 'Not saved, as this is a dry run';
    return outputOf(command).result({ saved: false, changed, kept: leftOut, policy: before }, [
      ...changeLines(before, wanted),
      ...leftOutLines(before, leftOut),
      line(`${news}. The agent ${agent} stays on version ${before.version}.`),
      ...(changed.length === 0 && hasNewComments ? [line('Comments are saved only with a change.')] : []),
    ]);
  }
  const after = await client.savePolicy(agent, { ...file.change, source }).catch(located);
  reportSave(command, before, after, partsLeftOut(after, file.change));
}

export async function restore(version: number, command: Command): Promise<void> {
  const { agent } = command.opts<OfAgent>();
  const client = await connect(command);
  const before = await client.getPolicy(agent);
  reportSave(command, before, await client.restorePolicy(agent, { version }));
}

function reportSave(
  command: Command,
  before: PolicyVersion,
  after: PolicyVersion,
  leftOut: Part[] = [],
): void {
  const origin = after.restoredFrom === null ? '' : `, a copy of version ${after.restoredFrom},`;
  outputOf(command).result(
    { saved: true, changed: changedParts(before, after), kept: leftOut, policy: after },
    [
      ...changeLines(before, after),
      ...leftOutLines(after, leftOut),
      line(good('Saved'), ` version ${after.version}${origin} for the agent ${after.agent}.`),
      line('Its grants have ended, and any open gate whose ruling changed is withdrawn.'),
    ],
  );
}

export async function history(command: Command): Promise<void> {
  const { agent, limit } = command.opts<OfAgent & { limit: number }>();
  const versions: PolicyVersion[] = [];
  // One more than is shown, to say what the oldest changed.
  for await (const version of (await connect(command)).listPolicyVersions(agent)) {
    if (versions.push(version) > limit) break;
  }
  const shown = versions.slice(0, limit);
  const rows = shown.map((version, index) => [
    String(version.version),
    version.savedAt.replace(/\.\d+/, ''),
    version.savedBy.name,
    describeChange(versions[index + 1], version),
  ]);
  const more = versions.length > limit ? [line('There are older versions. Raise --limit to see them.')] : [];
  outputOf(command).result({ items: shown }, [...table(['VERSION', 'SAVED', 'BY', 'CHANGE'], rows), ...more]);
}

function describeChange(before: PolicyVersion | undefined, after: PolicyVersion): string {
  if (after.restoredFrom !== null) return `restored version ${after.restoredFrom}`;
  return before ? changedParts(before, after).join(', ') || 'none' : 'first version';
}

export const unpin = (typed: string, command: Command) => pin(typed, null, command);

export async function pin(typed: string, version: number | null, command: Command): Promise<void> {
  const client = await connect(command);
  const { id } = await resolveTask(client, typed);
  const task = await (version === null ? client.unpinTask(id) : client.pinTask(id, { version }));
  const news = version === null ? 'follows the newest version' : `stays on version ${version}`;
  outputOf(command).result(task, [
    line('Task ', idOf(task), ` ${news} of the policy of the agent ${task.agent}.`),
  ]);
}
