import type { Risk } from '@holdpoint/contracts';
import type { Call, Target } from '../call';
import type * as Engine from './engine';
import type { Evaluate } from './engine';

let loaded: typeof Engine | undefined;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- CEL is slow to load, and many policies have no condition.
const engine = () => (loaded ??= require('./engine') as typeof Engine);

/** Evaluates conditions on one call. Together they have one budget of work. */
export function conditionsOn(call: Call, target: Target, risk: Risk): Evaluate {
  let evaluate: Evaluate | undefined;
  return (source, effect) => (evaluate ??= engine().evaluator(call, target, risk))(source, effect);
}

/** Why a condition cannot be saved, or null if it can. */
export function conditionError(source: string): string | null {
  return engine().compileError(source);
}
