import {
  type CelEnv,
  celEnv,
  type CelValue,
  isCelError,
  isCelList,
  isCelUint,
  parse,
  plan,
} from '@bufbuild/cel';
import type { Effect, Json, Risk } from '@holdpoint/contracts';
import type { Call, Target } from '../call';
import { cached } from './cache';
import { LOOP, STEPS_PER_CALL, STEPS_PER_TURN, stepsFor } from './cost';
import { FUNCTIONS, mixesTypes } from './functions';
import { childrenOf, ConditionMistake, type Expr, readCondition } from './syntax';
import { bindEffect, bindVariables } from './variables';

/** `failure` completes "The condition …", and holds no text of the call. */
export type ConditionResult = boolean | { failure: string };
export type Evaluate = (source: string, effect?: Effect) => ConditionResult;
/** For a limit's `sum` and `per`: a text, a number, true or false, or a list of those. */
export type ReadValue = (source: string) => { value: Json } | { failure: string };

const CACHED_CHARACTERS = 1_000_000;

/** Evaluation is synchronous, so one meter serves every call in turn. */
let meter = { stepsLeft: 0 };

const plainEnv = celEnv({ funcs: FUNCTIONS });

/** The library has no cost limit, but its planner finds every function, operators included, through here. */
const meteredEnv = Object.create(plainEnv, {
  funcs: {
    value: {
      find(name: string) {
        const overloads = plainEnv.funcs.find(name);
        if (!overloads) return undefined;
        const call = (id: number, target: CelValue | undefined, args: CelValue[]) => {
          const steps = stepsFor(name, target === undefined ? args : [target, ...args]);
          if (steps > meter.stepsLeft) throw new RangeError('over budget');
          meter.stepsLeft -= steps;
          if (mixesTypes(name, args)) throw new TypeError('type mismatch');
          return overloads.call(id, target, args);
        };
        return { call };
      },
    },
  },
}) as CelEnv;

const compile = cached(
  (source) => {
    try {
      const expr = readCondition(source, plainEnv);
      meterLoops(expr);
      return { run: plan(meteredEnv, expr) };
    } catch (error) {
      return { mistake: error instanceof ConditionMistake ? error.message : 'is too complex; split it up' };
    }
  },
  CACHED_CHARACTERS,
  (source) => 100 + source.length,
);

export function compileError(source: string): string | null {
  return compile(source).mistake ?? null;
}

export function evaluator(call: Call, target: Target, risk: Risk): Evaluate {
  const run = runner(call, target, risk);
  return (source, effect) => {
    const result = run(source, effect);
    if ('failure' in result) return result;
    return typeof result.value === 'boolean' ? result.value : { failure: 'gave neither true nor false' };
  };
}

export function valueReader(call: Call, target: Target, risk: Risk): ReadValue {
  const run = runner(call, target, risk);
  return (source) => {
    const result = run(source);
    if ('failure' in result) return result;
    const value = isCelList(result.value) ? [...result.value].map(scalarOf) : scalarOf(result.value);
    return [value].flat().includes(null) ? { failure: 'gave neither a text nor a number' } : { value };
  };
}

/** An integer that a double cannot hold stays exact, as text. */
function scalarOf(value: CelValue): string | number | boolean | null {
  const plain = isCelUint(value) ? value.value : value;
  if (typeof plain === 'bigint') return Number.isSafeInteger(Number(plain)) ? Number(plain) : String(plain);
  return typeof plain === 'string' || typeof plain === 'number' || typeof plain === 'boolean' ? plain : null;
}

function runner(call: Call, target: Target, risk: Risk) {
  const variables = bindVariables(call, target, risk);
  const budget = { stepsLeft: STEPS_PER_CALL };
  return (source: string, effect?: Effect): { value: CelValue } | { failure: string } => {
    const { run, mistake } = compile(source);
    if (!run) return { failure: mistake };
    meter = budget;
    const result = run(effect ? bindEffect(variables, effect) : variables);
    return isCelError(result) ? { failure: failureOf(result.message, source) } : { value: result };
  };
}

/** Makes each loop pay for all its turns before the first, since a body need call no function. Returns its size. */
function meterLoops(expr: Expr): number {
  const size = childrenOf(expr).reduce((sum, child) => sum + meterLoops(child), 1);
  const loop = expr.exprKind.case === 'comprehensionExpr' ? expr.exprKind.value : undefined;
  if (loop?.iterRange) {
    const toll = parse(`toll(range, ${STEPS_PER_TURN + 4 * size})`).expr;
    if (toll.exprKind.case === 'callExpr') {
      toll.exprKind.value.function = LOOP;
      toll.exprKind.value.args[0] = loop.iterRange;
    }
    loop.iterRange = toll;
  }
  return size;
}

/** The library's messages can quote the call, so none is passed on. */
function failureOf(message: string, source: string): string {
  if (message === 'over budget') return 'takes too much work on a call of this size';
  if (message === 'number out of range' || message.startsWith('Unsupported input'))
    return 'met a number that it cannot work with exactly';
  if (message.startsWith('found no matching overload') || message.startsWith('type mismatch'))
    return 'met a value of the wrong type';
  const field = /^field not found: (.{1,100})$/.exec(message)?.[1];
  if (field === undefined) return 'could not be evaluated on this call';
  return `reads a field that the call does not have${source.includes(field) ? ` (${field})` : ''}`;
}
