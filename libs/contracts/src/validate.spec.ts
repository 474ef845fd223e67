import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import {
  canonicalJson,
  DecisionRequest,
  GateRequest,
  MessageRequest,
  ProblemError,
  readBody,
  readJson,
  validate,
  writeJson,
} from './index';
import { texts } from './json/texts.fixture';

const SECRET = 'tok_9f8A7b6C5d4E3f2G1h0J';
const BASE = { task: { key: 'run' }, callId: 'c', ask: { kind: 'tool', name: 'Bash', args: {} } };
const request = (fields) => ({ ...BASE, ...(typeof fields === 'string' ? readJson(fields) : fields) });

function problemOf(work) {
  try {
    work();
  } catch (error) {
    if (error instanceof ProblemError) return error.problem;
    throw error;
  }
}
const refusalOf = (fields) => problemOf(() => validate(GateRequest, request(fields)));

describe('validate', () => {
  test.each([
    [{ callId: undefined }, 'callId is missing; send a string.'],
    [{ callId: '' }, 'callId must not be empty.'],
    [{ task: { key: 'k'.repeat(257) } }, 'task.key must have at most 256 characters.'],
    [{ callID: 'c' }, 'callID is not a known field; check its spelling or remove it.'],
    [{ onBusy: 'wait' }, 'onBusy must be one of "refuse", "join", "supersede".'],
    [{ timeout: { mode: 'never' } }, 'timeout.mode must be one of "expire", "hold".'],
    [{ timeout: { mode: 'expire', seconds: 0 } }, 'timeout.seconds must be at least 1.'],
    [{ leaseSeconds: 1.5 }, 'leaseSeconds must be a whole number.'],
    ['{"leaseSeconds":12345678901234567891}', 'leaseSeconds has too many digits; send a small whole number.'],
    [{ ask: { ...BASE.ask, args: [] } }, 'ask.args must be a JSON object.'],
    [
      { ask: { kind: 'question', questions: [{ id: 'q', text: 7 }] } },
      'ask.questions[0].text must be a string.',
    ],
    [
      { labels: { 'a b': 'c' } },
      'labels.a b is not an allowed key: it must be 1 to 128 letters, digits or . / _ -.',
    ],
  ])('names the field and the remedy (%#)', (fields, detail) => {
    expect(refusalOf(fields)).toMatchObject({ status: 400, code: 'invalid_request', detail });
  });

  test('repeats no value, nor a key that could be a secret', () => {
    const problem = refusalOf({
      [SECRET]: 1,
      onBusy: SECRET,
      ask: { kind: SECRET },
      labels: { [SECRET]: 1 },
    });
    expect(problem.errors).toHaveLength(4);
    expect(JSON.stringify(problem)).not.toContain(SECRET.slice(4, 10));
  });

  test('shows ten errors of a body that has many', () => {
    const judge = { verdict: 'pass', reasons: Array(100).fill(0) };
    expect(refusalOf({ ask: { kind: 'visual', captures: [{ label: 'a' }], judge } }).errors).toHaveLength(10);
  });

  test('takes null for a field that is left out', () => {
    const parsed = validate(GateRequest, request({ turn: null, ask: { ...BASE.ask, context: null } }));
    expect(canonicalJson(parsed)).toBe(canonicalJson(BASE));
  });

  test('passes arguments through untouched', () => {
    const ask = '{"kind":"tool","name":"t","args":{"__proto__":{"n":9007199254740993}}}';
    expect(writeJson(validate(GateRequest, request(`{"ask":${ask}}`)).ask)).toBe(ask);
  });

  test.each([
    [GateRequest, request('{"labels":{"__proto__":"x"}}'), ['labels', '__proto__']],
    [GateRequest, request('{"task":{"key":"k","__proto__":{}}}'), ['task', '__proto__']],
    [
      DecisionRequest,
      readJson('{"verdict":"approve","answers":{"__proto__":["x"]}}'),
      ['answers', '__proto__'],
    ],
  ])('refuses a __proto__ key that it would drop (%#)', (schema, value, path) => {
    expect(problemOf(() => validate(schema, value))?.errors).toMatchObject([{ path }]);
  });

  test('keeps labels that are named like members of every object', () => {
    const labels = { constructor: 'a', toString: 'b', hasOwnProperty: 'c' };
    expect(writeJson(validate(GateRequest, request({ labels })).labels)).toBe(writeJson(labels));
  });

  test('does not take a long number for an object', () => {
    const problem = problemOf(() => validate(MessageRequest, readJson('12345678901234567891')));
    expect(problem?.detail).toBe('the body must be an object.');
  });

  test('answers any value in any field with a request or a problem', () => {
    const fields = fc.constantFrom(...Object.keys(GateRequest.shape));
    const property = fc.property(fields, texts, (field, text) => {
      expect([undefined, 'invalid_request']).toContain(refusalOf(`{"${field}":${text}}`)?.code);
    });
    fc.assert(property, { seed: SEED, numRuns: 1000 });
  });
});

describe('readBody', () => {
  test('takes one byte order mark', () => {
    expect(readBody(Buffer.from('\ufeff{"a":"é"}'))).toEqual({ a: 'é' });
  });

  test.each([
    [Buffer.from('"é"', 'latin1'), 400, 'not valid UTF-8'],
    [Buffer.from(`{"a":${SECRET}}`), 400, 'expected a value at line 1, column 6'],
    [Buffer.from(`{"${SECRET}":1,"${SECRET}":2}`), 400, 'Send each key of an object once'],
    [Buffer.from('['.repeat(65)), 413, 'deeper than 64'],
  ])('names what is wrong without quoting it (%#)', (bytes, status, cause) => {
    const problem = problemOf(() => readBody(bytes));
    expect(problem).toMatchObject({ status, detail: expect.stringContaining(cause) });
    expect(problem.detail).not.toContain(SECRET);
  });
});

test('a body with too many values is refused before each is judged, unless they are arguments', () => {
  const many = Array(50_001).fill(1);
  const check = (ask) => () => validate(GateRequest, { task: { key: 'k' }, callId: 'c', ask });
  expect(check({ kind: 'visual', captures: many })).toThrow('more than 50000 values');
  expect(check({ kind: 'tool', name: 'sum', args: { many } })).not.toThrow();
});
