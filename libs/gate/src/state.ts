import type {
  Act,
  Digest,
  Gate,
  Inspection,
  LoggedRestart,
  Restart,
  Ruling,
  Task,
  TurnGate,
  Vote,
} from '@holdpoint/contracts';

/** A gate as the API shows it, and what only later commands need. */
export interface GateState extends Gate {
  internal: {
    digest: Digest;
    inspection: Inspection;
    ruling: Ruling;
    reviewBy: string | null;
    /** Where the key in `delegation.fromTask` is masked. */
    sourceTaskId?: string;
    /** Reminders and escalation count from here. */
    personAskedAt: string;
    claimWithinSeconds: number;
    /** Every vote that was cast, also those that no longer count. */
    votesCast: Vote[];
    claim: { key: Digest; taskStops: number } | null;
  };
}

export interface TaskState extends Omit<Task, 'turn' | 'restart'> {
  restart: (LoggedRestart & Act) | null;
  /** The last that it was given: by a restart, or as a gate's `userRequest`. */
  prompt: { text: string } | { gateId: string } | null;
  turn: {
    id: string | null;
    status: 'waiting' | 'ready';
    gates: (TurnGate & { deadline: string | null })[];
  } | null;
  stops: number;
  /** How many of its turns have become ready. No erasure of a gate changes it. */
  readyTurns: number;
  /** The run of its last turn must never go on: a safety hold halted it, or a restart with changes replaced it. */
  isTurnAbandoned: boolean;
  /** The model's denials in each turn, the latest last. With no turn id, those in a row. */
  denials: { turn: string | null; count: number }[];
}

/**
 * What one command can see and change: a task, and those of its gates that matter to the command. These are
 * the gates that it names, and every open gate where `needsOpenGates` says so.
 */
export interface Scope {
  task: TaskState | null;
  gates: ReadonlyMap<string, GateState>;
}

/** Pending, approved and still to be claimed, or rejected with an offer that is still to be taken. */
export const isOpen = (gate: GateState) =>
  gate.status === 'pending' ||
  (gate.status === 'approved' && gate.claimable) ||
  gate.offer?.status === 'open';

export function gateView({ internal: _internal, ...gate }: GateState): Gate {
  return gate;
}

export const turnGateView = ({ id, callId, status, verdict }: TurnGate): TurnGate => ({
  id,
  callId,
  status,
  verdict,
});

/** `userRequest` is that of the gate which the task's restart names in `promptFrom`. Without it, it is withheld. */
export function taskView(state: TaskState, userRequest: string | null = null): Task {
  const {
    stops: _stops,
    readyTurns: _turns,
    isTurnAbandoned: _abandoned,
    denials: _denials,
    prompt: _prompt,
    ...task
  } = state;
  return {
    ...task,
    restart: task.restart && restartView(task.restart, userRequest),
    turn: task.turn && { ...task.turn, gates: task.turn.gates.map(turnGateView) },
  };
}

function restartView(logged: LoggedRestart & Act, userRequest: string | null): Restart {
  const { prompt = null, promptFrom, via: _via, ...rest } = logged;
  if (!promptFrom) return { prompt, ...rest };
  return { prompt: userRequest, ...rest, ...(!userRequest && { withheld: ['prompt', ...rest.withheld] }) };
}

/** Only those that are there, so that a plain verdict has none. */
export const howItCame = ({
  coverFor,
  offer,
  bridge,
  signedIn,
}: Pick<Vote, 'coverFor' | 'offer' | 'bridge' | 'signedIn'>) => ({
  ...(signedIn && { signedIn }),
  ...(coverFor && { coverFor }),
  ...(offer && { offer }),
  ...(bridge && { bridge }),
});
