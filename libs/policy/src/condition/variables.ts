// What a condition can see of a call.
import { type CelInput, celList, celMap } from '@bufbuild/cel';
import {
  Boundary,
  DangerFamily,
  type Effect,
  EffectKind,
  ExactNumber,
  hasMask,
  Impact,
  type Json,
  Kind,
  Place,
  PlanMode,
  type Risk,
  RiskLevel,
} from '@holdpoint/contracts';
import { type Call, effectsOf, type Target } from '../call';
import { fileFacts } from '../files';
import { recordWeight } from './cost';
import { toTimestamp } from './time';

interface Variable {
  read(call: Call, target: Target, risk: Risk): Json;
  /** For a variable with a fixed set of them. */
  fields?: string[];
  /** For a variable of a type that JSON lacks. */
  convert?: (value: Json) => CelInput;
}

// CEL throws on meeting an object that it does not know, so only a condition that reads this fails.
const UNREADABLE = new ExactNumber('NaN');

/** Once a request is answered only its masked text is left, and a condition must not take that for the real one. */
const unmasked = (texts: Record<string, string>) =>
  Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, hasMask(text) ? UNREADABLE : text]));

const effectFields = ({ kind, place, target, detail }: Effect) => ({
  kind,
  place,
  ...unmasked({ target, detail }),
});

export const VARIABLES: Record<string, Variable> = {
  kind: { read: ({ ask }) => ask.kind },
  tool: { read: (_, { tool }) => tool },
  server: { read: (_, { server }) => server ?? '' },
  args: {
    read: ({ ask }) => (ask.kind === 'tool' ? ask.args : ask.kind === 'workflow' ? (ask.data ?? {}) : {}),
  },
  context: { read: ({ ask }) => (ask.kind === 'tool' && ask.context) || {} },
  risk: {
    read: (_call, _target, { level, findings }) => ({
      level,
      families: findings.map(({ family }) => family),
    }),
    fields: ['level', 'families'],
  },
  effect: {
    // `bindEffect` gives it its value.
    read: () => null,
    fields: ['kind', 'place', 'target', 'detail'],
  },
  effects: { read: (call) => effectsOf(call).map(effectFields) },
  shell: { read: ({ inspection }) => ({ scope: inspection.shell?.scope ?? '' }), fields: ['scope'] },
  file: {
    read: (call) => {
      const { paths, ...facts } = fileFacts(call);
      return { ...facts, paths: paths ?? UNREADABLE };
    },
    fields: ['action', 'paths', 'inWorkingFolder', 'runsCode'],
  },
  now: { read: ({ now }) => now, convert: (now) => toTimestamp(now as string) },
  agent: { read: ({ agent }) => agent },
  task: {
    read: ({ task: { key, title, owner, unattended, mode } }) => ({
      ...unmasked({ key, title: title ?? '', owner }),
      unattended,
      mode: mode ?? '',
    }),
    fields: ['key', 'title', 'owner', 'unattended', 'mode'],
  },
  labels: { read: ({ labels }) => unmasked(labels) },
  boundaries: { read: ({ inspection }) => inspection.boundaries },
  impacts: { read: ({ impacts }) => impacts },
  delegation: {
    read: ({ delegation: from }) =>
      from && unmasked({ fromAgent: from.fromAgent, fromTask: from.fromTask ?? '', team: from.team ?? '' }),
    fields: ['fromAgent', 'fromTask', 'team'],
  },
};

/** The only values that these can have. */
export const CHOICES = new Map<string, readonly string[]>([
  ['kind', Kind.extract(['tool', 'workflow']).options],
  ['risk.level', RiskLevel.options],
  ['effect.kind', EffectKind.options],
  ['effect.place', Place.options],
  ['file.action', ['read', 'edit', 'none']],
  ['task.mode', [...PlanMode.options, '']],
]);

/** The only values that these lists can hold. */
export const ITEM_CHOICES = new Map<string, readonly string[]>([
  ['boundaries', Boundary.options],
  ['impacts', Impact.options],
  ['risk.families', DangerFamily.options],
]);

/** Each is worked out when a condition first reads it. */
export function bindVariables(call: Call, target: Target, risk: Risk): Record<string, CelInput> {
  const bindings = Object.create(null) as Record<string, CelInput>;
  for (const [name, variable] of Object.entries(VARIABLES)) {
    let value: CelInput | undefined;
    Object.defineProperty(bindings, name, {
      get: () => (value ??= (variable.convert ?? toCel)(variable.read(call, target, risk))),
    });
  }
  return bindings;
}

/** The same bindings, with `effect` as one of the call's. */
export const bindEffect = (bindings: Record<string, CelInput>, effect: Effect): Record<string, CelInput> =>
  Object.create(bindings, { effect: { value: toCel(effectFields(effect)) } }) as Record<string, CelInput>;

function toCel(value: Json): CelInput {
  if (typeof value === 'number' || value instanceof ExactNumber) return toCelNumber(value);
  if (value === null || typeof value !== 'object') return value;
  if (Array.isArray(value)) {
    const items = value.map(toCel);
    return recordWeight(celList(items), items);
  }
  const members = new Map(Object.entries(value).map(([key, member]) => [key, toCel(member)]));
  return recordWeight(celMap(members), members.values());
}

/** A double where that is exact, else a 64-bit integer where that is. */
function toCelNumber(value: number | ExactNumber): CelInput {
  if (typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  const whole = /^(-?\d{1,19})(?:\.0{1,20})?$/.exec(String(value))?.[1];
  if (whole !== undefined && BigInt.asIntN(64, BigInt(whole)) === BigInt(whole)) return BigInt(whole);
  return UNREADABLE as unknown as CelInput;
}
