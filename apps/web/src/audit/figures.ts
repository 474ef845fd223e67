import type { Gate } from '@holdpoint/client';

/** What the charts need of a gate. */
export interface Sample {
  askedAtMs: number;
  /** `nobody` is a gate that is pending, expired, or withdrawn with no decision. */
  decidedBy: 'person' | 'machine' | 'nobody' | 'erased';
  waitSeconds: number | null;
}

export interface Figures {
  person: number;
  machine: number;
  nobody: number;
  erased: number;
  /** Of people's decisions. */
  medianSeconds: number | null;
  /** Of all decisions, those by policy, a grant, a model or a coordinator. */
  machineShare: number | null;
}

export function sampleOf({ requestedAt, decision }: Gate): Sample {
  const askedAtMs = Date.parse(requestedAt);
  if (decision?.by.type !== 'person')
    return { askedAtMs, decidedBy: decision ? 'machine' : 'nobody', waitSeconds: null };
  return { askedAtMs, decidedBy: 'person', waitSeconds: (Date.parse(decision.at) - askedAtMs) / 1000 };
}

export const sampleOfErased = ({ requestedAt }: { requestedAt: string }): Sample => ({
  askedAtMs: Date.parse(requestedAt),
  decidedBy: 'erased',
  waitSeconds: null,
});

export function figuresOf(samples: Sample[]): Figures {
  const count = (who: Sample['decidedBy']) => samples.filter(({ decidedBy }) => decidedBy === who).length;
  const [person, machine, nobody] = [count('person'), count('machine'), count('nobody')];
  const waits = samples.flatMap(({ waitSeconds }) => waitSeconds ?? []).sort((a, b) => a - b);
  const [lower, upper] = [waits[(waits.length - 1) >> 1], waits[waits.length >> 1]];
  return {
    person,
    machine,
    nobody,
    erased: count('erased'),
    medianSeconds: lower === undefined || upper === undefined ? null : (lower + upper) / 2,
    machineShare: person + machine > 0 ? machine / (person + machine) : null,
  };
}

/** The starts of the last so many hours or days of the local calendar, oldest first. */
export function startsOf(unit: 'hour' | 'day', count: number, now: Date): Date[] {
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  const hourMs = new Date(now).setMinutes(0, 0, 0);
  return Array.from({ length: count }, (_, index) => {
    const back = count - 1 - index;
    return unit === 'hour' ? new Date(hourMs - back * 3_600_000) : new Date(year, month, day - back);
  });
}

export const byPeriod = (samples: Sample[], starts: Date[]): Figures[] =>
  starts.map((start, index) => {
    const [fromMs, toMs] = [start.getTime(), starts[index + 1]?.getTime() ?? Infinity];
    return figuresOf(samples.filter(({ askedAtMs }) => askedAtMs >= fromMs && askedAtMs < toMs));
  });
