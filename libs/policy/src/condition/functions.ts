// What conditions can call, beyond or in place of CEL's standard functions.
import {
  type CelFunc,
  celFunc,
  celList,
  celMethod,
  CelScalar,
  type CelValue,
  isCelList,
  isCelUint,
  listType,
} from '@bufbuild/cel';
import { strings } from '@bufbuild/cel/ext';
import { isUnder } from '../files';
import { LOOP } from './cost';
import { compilePattern } from './patterns';
import { TIME_FUNCTIONS } from './time';

const { BOOL, DOUBLE, DYN, INT, STRING } = CelScalar;
const LIST = listType(DYN);

/** Those whose result is no bigger than their input. */
const STRING_EXTENSIONS = ['lowerAscii', 'upperAscii', 'trim', 'split', 'substring'];

type Numeric = number | bigint;

// JavaScript compares a bigint with a double exactly, where the library rounds the bigint first.
const COMPARISONS: Record<string, (a: Numeric, b: Numeric) => boolean> = {
  '_<_': (a, b) => a < b,
  '_<=_': (a, b) => a <= b,
  '_>_': (a, b) => a > b,
  '_>=_': (a, b) => a >= b,
};

// A JSON number is a double and `100` is an int. Standard CEL has no arithmetic between the two.
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '_+_': (a, b) => a + b,
  '_-_': (a, b) => a - b,
  '_*_': (a, b) => a * b,
  '_/_': (a, b) => a / b,
  '_%_': (a, b) => a % b,
};

/** Refuses what a double cannot hold, NaN included: every comparison with NaN is quietly false. */
function inRange(value: Numeric): number {
  if (!(Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER)) throw new RangeError('number out of range');
  return Number(value);
}

export const FUNCTIONS: CelFunc[] = [
  ...TIME_FUNCTIONS,
  ...strings.filter(({ name }) => STRING_EXTENSIONS.includes(name)),
  ...Object.entries(COMPARISONS).flatMap(([name, compare]) => [
    celFunc(name, [INT, DOUBLE], BOOL, compare),
    celFunc(name, [DOUBLE, INT], BOOL, compare),
  ]),
  ...Object.entries(ARITHMETIC).flatMap(([name, operate]) => {
    const exactly = (a: Numeric, b: Numeric) => inRange(operate(inRange(a), inRange(b)));
    return [
      celFunc(name, [INT, DOUBLE], DOUBLE, exactly),
      celFunc(name, [DOUBLE, INT], DOUBLE, exactly),
      celFunc(name, [DOUBLE, DOUBLE], DOUBLE, exactly),
    ];
  }),
  celFunc('double', [INT], DOUBLE, inRange),
  celFunc('double', [STRING], DOUBLE, (text) => inRange(text.trim() === '' ? NaN : Number(text))),
  // The library chains the two lists, and `map` and `filter` would build a chain as deep as their result is long.
  celFunc('_+_', [LIST, LIST], LIST, (a, b) => celList([...a, ...b])),
  celFunc(LOOP, [DYN, INT], DYN, (range) => range),
  celMethod('matches', STRING, [STRING], BOOL, function (pattern) {
    return compilePattern(pattern).test(this);
  }),
  celMethod('isUnder', STRING, [STRING], BOOL, function (folder) {
    return isUnder(this, folder);
  }),
];

const kindOf = (value: CelValue | undefined) =>
  typeof value === 'bigint' || isCelUint(value) ? 'number' : typeof value;

/** In standard CEL `"5" == 5` is quietly false, so a tool that takes either could slip under a `deny`. */
export function mixesTypes(name: string, [left, right]: CelValue[]): boolean {
  const others =
    name === '_==_' || name === '_!=_' ? [right] : name === '@in' && isCelList(right) ? [...right] : [];
  return (
    left !== null &&
    others.length > 0 &&
    others.every((other) => other !== null && kindOf(other) !== kindOf(left))
  );
}
