import {
  type EventData,
  type Fact,
  type GateEventType,
  haltsRun,
  type LoggedRestart,
  type TaskConfig,
  type TaskEventType,
  type TurnGate,
} from '@holdpoint/contracts';
import type { TaskState } from './state';

export type TaskFact = Fact<GateEventType | TaskEventType>;

/** Bounds the state. Forgetting an old turn gives an agent nothing that a new turn would not. */
const TURNS_WITH_DENIALS = 32;

/** A task is folded from its own events and from those of its gates, in the order of the log. */
export function evolveTask(task: TaskState | null, fact: TaskFact): TaskState {
  if (fact.type === 'holdpoint.task.started.v1') return started(fact);
  if (!task) throw new Error(`The task ${fact.data.task.id} has ${fact.type} before it was started.`);
  return { ...task, ...changeOf(task, fact), updatedAt: fact.time };
}

function started({ time, data }: Fact<'holdpoint.task.started.v1'>): TaskState {
  const { id, key, title } = data.task;
  return {
    id,
    key,
    title,
    agent: data.agent,
    owner: data.owner,
    unattended: data.unattended,
    status: 'active',
    stop: null,
    config: data.config ?? {},
    prompt: null,
    restart: null,
    haltedBy: null,
    turn: null,
    mode: null,
    grants: [],
    pinnedPolicyVersion: null,
    usage: { inputTokens: 0, outputTokens: 0 },
    startedAt: time,
    updatedAt: time,
    stops: 0,
    readyTurns: 0,
    isTurnAbandoned: false,
    denials: [],
  };
}

function changeOf(task: TaskState, { type, subject, data }: TaskFact): Partial<TaskState> {
  switch (type) {
    case 'holdpoint.task.stopped.v1':
      return {
        status: 'stopped',
        stop: { by: data.by, via: data.via, note: data.note, at: data.at },
        stops: task.stops + 1,
        restart: null,
        haltedBy: null,
      };
    case 'holdpoint.task.restarted.v1':
      // Only a person's restart gives the model's patience back: an agent can restart itself at will.
      return {
        status: 'active',
        stop: null,
        denials: data.by.type === 'person' ? [] : task.denials,
        restart: restartIn(data),
        ...(data.restart && changedBy(task, data.restart)),
      };
    case 'holdpoint.task.handed-over.v1':
      return { restart: restartIn(data), isTurnAbandoned: true };
    case 'holdpoint.task.ended.v1':
      return { status: 'ended', mode: null, restart: null, haltedBy: null };
    case 'holdpoint.task.pinned.v1':
      return { pinnedPolicyVersion: data.policyVersion };
    case 'holdpoint.turn.ready.v1':
      return { turn: task.turn && { ...task.turn, status: 'ready' }, readyTurns: task.readyTurns + 1 };
    case 'holdpoint.grant.given.v1':
      return { grants: [...task.grants, data.grant] };
    case 'holdpoint.grant.ended.v1': {
      const grants = task.grants.filter(({ id }) => id !== data.grantId);
      const acceptsEdits = grants.some(({ scope }) => scope.type === 'edits');
      return { grants, mode: task.mode && (acceptsEdits ? 'accept_edits' : 'ask_edits') };
    }
    case 'holdpoint.gate.requested.v1':
      return {
        ...requested(task, subject, data),
        ...(data.userRequest && { prompt: { gateId: subject } }),
        ...halted(task, subject, data),
      };
    case 'holdpoint.gate.reviewed.v1': {
      const { inputTokens = 0, outputTokens = 0 } = data.review.usage ?? {};
      return {
        usage: {
          inputTokens: task.usage.inputTokens + inputTokens,
          outputTokens: task.usage.outputTokens + outputTokens,
        },
      };
    }
    case 'holdpoint.gate.decided.v1': {
      const { verdict, mode } = data.decision;
      return {
        mode: mode ?? task.mode,
        denials: denialsAfter(task, data),
        ...settled(task, subject, { status: verdict === 'approve' ? 'approved' : 'rejected', verdict }),
      };
    }
    case 'holdpoint.gate.expired.v1':
      return settled(task, subject, { status: 'expired' });
    case 'holdpoint.gate.withdrawn.v1':
      return settled(task, subject, { status: 'withdrawn' });
    default:
      return {};
  }
}

const restartIn = ({ restart, by, via, note, at }: EventData<'holdpoint.task.restarted.v1'>) =>
  restart ? { ...restart, by, via, note, at } : null;

/** A withheld entry stays the task's, in its masked form. */
export const configAfter = (earlier: TaskConfig, { config, withheld }: LoggedRestart): TaskConfig => ({
  ...config,
  ...Object.fromEntries(Object.entries(earlier).filter(([name]) => withheld.includes(`config.${name}`))),
});

function changedBy(task: TaskState, restart: LoggedRestart): Partial<TaskState> {
  const { prompt: text, promptFrom: gateId } = restart;
  return {
    config: configAfter(task.config, restart),
    prompt: text ? { text } : gateId ? { gateId } : task.prompt,
    isTurnAbandoned: task.isTurnAbandoned || restart.changed.length > 0,
  };
}

/** A request that comes once the hold has been settled shows that the task is running again. */
function halted(
  { haltedBy, turn }: TaskState,
  gateId: string,
  data: EventData<'holdpoint.gate.requested.v1'>,
): Partial<TaskState> {
  if (haltsRun(data)) return { haltedBy: gateId, isTurnAbandoned: true };
  return turn?.gates.some(({ id, status }) => id === haltedBy && status === 'pending')
    ? {}
    : { haltedBy: null };
}

function requested(
  task: TaskState,
  id: string,
  data: EventData<'holdpoint.gate.requested.v1'>,
): Partial<TaskState> {
  if (data.status !== 'pending' || data.safetyHold?.enforcement === 'soft') return {};
  const others = task.turn?.status === 'waiting' ? task.turn.gates : [];
  const gate = { id, callId: data.callId, status: data.status, verdict: null, deadline: data.deadline };
  return {
    turn: { id: data.turn, status: 'waiting', gates: [...others, gate] },
    isTurnAbandoned: others.length > 0 && task.isTurnAbandoned,
  };
}

function settled({ turn }: TaskState, id: string, ending: Partial<TurnGate>): Partial<TaskState> {
  return {
    turn: turn && {
      ...turn,
      gates: turn.gates.map((gate) => (gate.id === id ? { ...gate, ...ending } : gate)),
    },
  };
}

function denialsAfter({ denials }: TaskState, { turn, decision }: EventData<'holdpoint.gate.decided.v1'>) {
  const { type } = decision.by;
  const without = (id: string | null) => denials.filter((each) => each.turn !== id);
  if (type === 'model' && decision.verdict === 'reject') {
    const count = (denials.find((each) => each.turn === turn)?.count ?? 0) + 1;
    return [...without(turn), { turn, count }].slice(-TURNS_WITH_DENIALS);
  }
  // A call that policy settles does not break the row, or an agent could try for ever with an `ls` in between.
  return type === 'model' || type === 'person' ? without(null) : denials;
}
