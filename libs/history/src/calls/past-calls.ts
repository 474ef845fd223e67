import { amount, moment } from '@holdpoint/console';
import {
  type Grant,
  hasMask,
  isGateEvent,
  type LastingGrant,
  type LoggedEvent,
  type Pruning,
  writeJson,
} from '@holdpoint/contracts';
import { CliError } from '@holdpoint/contracts/cli-error';
import { evolveGate, type GateState, isLive, type TaskState } from '@holdpoint/gate';
import { inspectCall } from '@holdpoint/inspection';
import { type Call, ownCheckIn, type VersionedPolicy } from '@holdpoint/policy';
import { eventsOf, type Log } from '../log';
import { applyToLastingGrants, applyToTask } from '../replay/snapshot';

export interface PastCall {
  /** As it was when it was settled, or is at the end of the log. */
  gate: GateState;
  /** What policy saw, except that the ask is masked. */
  call: Call;
  /** Those of its task and its project that were live when it was asked. */
  grants: Grant[];
  /** A secret in it was masked, so a condition may have seen other text. */
  isMasked: boolean;
  wasPing: boolean;
}

export interface CallFilter {
  agent: string;
  since?: string;
}

/** With the workspace's newest rules. */
export async function newestPolicy(log: Log, agent: string): Promise<VersionedPolicy> {
  if (typeof log.source !== 'string')
    return { ...(await log.source.getPolicy(agent)), workspace: await log.source.getWorkspaceRules() };
  let newest: VersionedPolicy | undefined;
  let workspace: VersionedPolicy['workspace'];
  for await (const { type, data } of eventsOf(log, '.saved.v1')) {
    if (type === 'holdpoint.rules.saved.v1') workspace = data;
    if (type === 'holdpoint.policy.saved.v1' && data.agent === agent)
      newest = { ...data.policy, version: data.version };
  }
  if (newest) return { ...newest, workspace };
  throw new CliError('notFound', `${log.source} has no agent "${agent}". Name one with --agent.`);
}

/** What the log no longer has of the calls that were asked for. */
export interface Gaps {
  erased: number;
  prunedBefore: string | null;
}

export const noGaps = (): Gaps => ({ erased: 0, prunedBefore: null });

export const notesOn = ({ erased, prunedBefore }: Gaps): string[] => [
  ...(erased > 0 ? [`${amount(erased, 'erased gate')} could not be taken into account.`] : []),
  ...(prunedBefore
    ? [`Tasks from before ${moment(prunedBefore)} were pruned, and count only if --archive has them.`]
    : []),
];

/**
 * The agent's calls, each as soon as it is settled. Those that are gone are noted in `gaps`.
 * `whenAsked` sees every call in the order of asking, those before `since` too.
 */
export async function* pastCalls(
  log: Log,
  { agent, since = '' }: CallFilter,
  gaps = noGaps(),
  whenAsked?: (past: PastCall) => void,
): AsyncGenerator<PastCall> {
  const tasks = new Map<string, TaskState>();
  const lasting = new Map<string, LastingGrant>();
  const pending = new Map<string, PastCall>();
  const onLoss = ({ before }: Pruning) => {
    if (before > (gaps.prunedBefore ?? since)) gaps.prunedBefore = before;
  };
  for await (const event of eventsOf(log, JSON.stringify(agent), onLoss)) {
    if (!('agent' in event.data) || event.data.agent !== agent) continue;
    if (event.type === 'holdpoint.gate.requested.v1' && (whenAsked || event.time >= since)) {
      const past = callOf(event, tasks.get(event.data.task.id), [...lasting.values()]);
      whenAsked?.(past);
      if (event.time >= since) pending.set(event.subject, past);
    }
    if (event.type === 'holdpoint.content.erased.v1' && (event.data.requestedAt ?? event.time) >= since)
      gaps.erased++;
    applyToTask(tasks, event);
    applyToLastingGrants(lasting, event);
    const past = pending.get(event.subject);
    if (!past || !isGateEvent(event)) continue;
    past.gate = evolveGate(past.gate, event);
    past.wasPing ||= event.data.awaiting === 'person';
    if (past.gate.status === 'pending') continue;
    pending.delete(event.subject);
    yield past;
  }
  yield* pending.values();
}

function callOf(
  event: LoggedEvent<'holdpoint.gate.requested.v1'>,
  state: TaskState | undefined,
  lasting: LastingGrant[],
): PastCall {
  const { ask, agent, labels, impacts, delegation, safetyHold, ruling } = event.data;
  const stored = event.data.inspection;
  // 0.1.0 stored no effects, and without them no rule about effects would match any of its calls.
  const inspection = { ...stored, effects: stored.effects ?? inspectCall(ask, stored.boundaries).effects };
  const always = lasting.filter((grant) => grant.project === stored.project && isLive(grant, event.time));
  const grants = [...(state?.grants ?? []), ...always];
  // The task that gave it may have been pruned or erased.
  if (ruling.grant && !grants.some(({ id }) => id === ruling.grant!.id)) grants.push(ruling.grant);
  const { key, title } = event.data.task;
  const task = {
    key,
    title,
    owner: state?.owner ?? '',
    mode: state?.mode ?? null,
    unattended: ruling.policy === 'unattended',
  };
  return {
    gate: evolveGate(undefined, event),
    call: {
      ask,
      inspection,
      agent,
      task,
      labels,
      impacts,
      delegation,
      safetyHold,
      now: event.time,
      ownCheck: ownCheckIn(ruling),
    },
    grants,
    isMasked: hasMask(writeJson([ask, labels, key, title])),
    wasPing: false,
  };
}
