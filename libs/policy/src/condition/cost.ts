// Conditions run under a workspace's lock on input that an agent chose, so their work is counted and capped.
// It is counted in steps, not time, so that one call gets one ruling on every machine.
import { type CelValue, isCelList, isCelMap } from '@bufbuild/cel';
import { patternSize } from './patterns';
import { readsClock } from './time';

export const STEPS_PER_CALL = 1_000_000;
/** One turn of a loop. A turn that fails makes an error, which costs far more than any operator. */
export const STEPS_PER_TURN = 100;

/** Not in CEL's grammar, so no condition can call it. It is given each loop's range and the size of its body. */
export const LOOP = '@loop';

const CHARACTERS_PER_STEP = 32;
const STEPS_PER_FUNCTION = 20;
/** A zone that has not been met lately must be loaded. */
const STEPS_PER_ZONE = 1000;
const weights = new WeakMap<object, number>();

/** Notes how much work it is to walk a list or map to its leaves. */
export function recordWeight<T extends object>(container: T, members: Iterable<unknown>): T {
  let weight = 1;
  for (const member of members) weight += weightOf(member);
  weights.set(container, weight);
  return container;
}

function weightOf(value: unknown): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return 1 + value.length / CHARACTERS_PER_STEP;
  if (!isCelList(value) && !isCelMap(value)) return 1;
  if (!weights.has(value)) recordWeight(value, value.values());
  return weights.get(value) ?? 1;
}

function lengthOf(value: unknown): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return value.length;
  return isCelList(value) || isCelMap(value) ? value.size : 0;
}

/** An upper estimate, made before the function runs. A method's receiver is its first operand. */
export function stepsFor(name: string, operands: CelValue[]): number {
  return STEPS_PER_FUNCTION + stepsForData(name, operands);
}

function stepsForData(name: string, operands: CelValue[]): number {
  const [first, second] = operands;
  if (readsClock(name) && second !== undefined) return STEPS_PER_ZONE + lengthOf(second);
  switch (name) {
    case LOOP:
      return lengthOf(first) * Number(second);
    case '_==_':
    case '_!=_':
    case 'startsWith':
    case 'endsWith':
      return Math.min(weightOf(first), weightOf(second));
    case '@in':
      return weightOf(isCelList(second) ? second : first);
    case '_+_':
      return lengthOf(first) + lengthOf(second);
    case 'contains':
      return weightOf(first) * weightOf(second);
    case 'matches':
      return typeof second === 'string' ? (lengthOf(first) * patternSize(second)) / 4 : 0;
    case 'split':
      return lengthOf(first) * weightOf(second);
    default:
      return operands.reduce<number>(
        (sum, each) => sum + (isCelList(each) || isCelMap(each) ? 0 : lengthOf(each)),
        0,
      );
  }
}
