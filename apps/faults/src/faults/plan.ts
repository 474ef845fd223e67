// Which fault strikes what, and when. It follows from the seed alone.
import { REPLICAS, SUPPORTING_SERVICES } from '../cluster/cluster';
import { PLATFORMS } from '../cluster/outside';
import type { Random } from '../random';

const NOTIFIERS = PLATFORMS.map((platform) => `notifier-${platform}`);
const OTHERS = [...SUPPORTING_SERVICES, ...NOTIFIERS];
/** One replica or notifier is cut off while the rest go on, or everyone is at once. */
const CUT_OFF = [...REPLICAS, ...REPLICAS, 'everyone', 'everyone', 'timeout-service', ...NOTIFIERS];

type Range = [least: number, most: number];

/** `times` is how often a kind comes in a round, which takes a minute. */
const KINDS = {
  'kill a replica': { times: 3, targets: REPLICAS, forMs: [0, 300] },
  'kill another service': { times: 5, targets: OTHERS, forMs: [0, 300] },
  pause: { times: 4, targets: [...REPLICAS, ...REPLICAS, ...OTHERS], forMs: [300, 1500] },
  // Longer than a notifier's lease, an unacknowledged delivery and an idle transaction may last.
  'long pause': {
    times: 1,
    targets: [...REPLICAS, 'timeout-service', ...NOTIFIERS],
    forMs: [10_500, 11_000],
  },
  'cut Postgres': { times: 5, targets: CUT_OFF, forMs: [50, 700] },
  'stall Postgres': { times: 4, targets: CUT_OFF, forMs: [300, 1500] },
  'cut NATS': { times: 3, targets: CUT_OFF, forMs: [50, 700] },
  'stall NATS': { times: 3, targets: CUT_OFF, forMs: [300, 1500] },
  'restart Postgres': { times: 1, targets: ['postgres'], forMs: [0, 200] },
  'crash Postgres': { times: 1, targets: ['postgres'], forMs: [0, 0] },
  'kill Postgres': { times: 1, targets: ['postgres'], forMs: [0, 0] },
  'crash NATS': { times: 1, targets: ['nats'], forMs: [0, 0] },
  'wipe NATS': { times: 1, targets: ['nats'], forMs: [0, 200] },
  'fill the disk': { times: 1, targets: ['everyone'], forMs: [1500, 3000] },
  'revoke during a request': { times: 4, targets: ['a person', 'a token'], forMs: [200, 400] },
  'fail chat calls': { times: 6, targets: PLATFORMS, forMs: [8000, 8000] },
} satisfies Record<string, { times: number; targets: string[]; forMs: Range }>;

export type FaultKind = keyof typeof KINDS;
export const FAULT_KINDS = Object.keys(KINDS) as FaultKind[];

export interface Fault {
  kind: FaultKind;
  target: string;
  /** From the start of the load. */
  atMs: number;
  forMs: number;
}

const ROUND = FAULT_KINDS.flatMap((kind) => Array<FaultKind>(KINDS[kind].times).fill(kind));
const EVERY_MS = 60_000 / ROUND.length;

export function planFaults(random: Random, seconds: number): Fault[] {
  const loadMs = seconds * 1000;
  const count = Math.round(loadMs / EVERY_MS);
  const rounds = Array.from({ length: Math.ceil(count / ROUND.length) }, () => random.shuffled(ROUND));
  const plan = rounds.flat().map((kind, index): Fault => {
    const { targets, forMs: range } = KINDS[kind];
    const forMs = random.between(...range);
    // Anywhere in its slot, so that some faults overlap. None outlasts the load.
    const atMs = Math.min(
      Math.round(index * EVERY_MS) + random.between(0, Math.floor(EVERY_MS)),
      loadMs - forMs,
    );
    return { kind, target: random.pick<string>(targets), atMs: Math.max(0, atMs), forMs };
  });
  return plan.slice(0, count).sort((one, other) => one.atMs - other.atMs);
}

/** A fault counts only if it met its target: a process that was running, or a call that was made. */
export function missedFaults(planned: Fault[], struck: Fault[]): string[] {
  const missed = [...new Set(planned.map(({ kind }) => kind))]
    .filter((kind) => !struck.some((fault) => fault.kind === kind))
    .map((kind) => `No fault of the kind "${kind}" met its target.`);
  if (struck.length < planned.length * 0.75)
    missed.push(`Only ${struck.length} of ${planned.length} faults met their target.`);
  return missed;
}
