import type { Risk } from '@holdpoint/contracts';
import type { Call, Target } from '../call';
import type * as Engine from './engine';
import type { Evaluate, ReadValue } from './engine';

export type { ReadValue };

let loaded: typeof Engine | undefined;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- CEL is slow to load, and many policies have no condition.
const engine = () => (loaded ??= require('./engine') as typeof Engine);

/** Evaluates conditions on one call. Together they have one budget of work. */
export function conditionsOn(call: Call, target: Target, risk: Risk): Evaluate {
  let evaluate: Evaluate | undefined;
  return (source, effect) => (evaluate ??= engine().evaluator(call, target, risk))(source, effect);
}

/** The same for the expressions of its limits, which have a budget of their own. */
export function valuesOn(call: Call, target: Target, risk: Risk): ReadValue {
  let read: ReadValue | undefined;
  return (source) => (read ??= engine().valueReader(call, target, risk))(source);
}

/** Why a condition cannot be saved, or null if it can. */
export function conditionError(source: string): string | null {
  return engine().compileError(source);
}
