import fc from 'fast-check';
import { SEED } from '@holdpoint/testing';
import { aGate } from '../gate.fixture';
import { parseAnswers } from './answers';
import { parseAnswer, parseReply } from './reply';

const approve = { type: 'verdict', verdict: 'approve' };
const reject = { type: 'verdict', verdict: 'reject' };
const nothing = { type: 'nothing' };

test.each([
  ...['approve', 'YES', 'y', ' Ok '].map((text) => [text, 'answer', approve]),
  ...['no', 'N'].map((text) => [text, 'answer', reject]),
  ...['reject', 'Deny'].map((text) => [text, reject, reject]),
  ['yes but slowly', 'answer', { ...approve, note: 'but slowly' }],
  ['deny not  today', { ...reject, note: 'not  today' }, { ...reject, note: 'not  today' }],
  ...['you must not', 'yes, but wait', 'nope', 'yesterday', 'ok?', 'rejected', 'o\u212a'].map((text) => [
    text,
    'answer',
    nothing,
  ]),
  ['  ', nothing, nothing],
])('the first word of %j decides what it means', (text, onQuestion, onOthers) => {
  expect(parseReply(text, 'question')).toEqual(
    onQuestion === 'answer' ? { type: 'answer', text: text.trim() } : onQuestion,
  );
  for (const kind of ['tool', 'visual', 'model_change', 'plan', 'workflow'])
    expect(parseReply(text, kind)).toEqual(onOthers);
});

test('a line approves exactly when its whole first word is an approving one', () => {
  const piece = fc.oneof(
    fc.constantFrom('y', 'es', 'OK', 'approve', 'no', ' ', ',', '\t'),
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
      const text = pieces.join('');
      expect(parseReply(text, 'tool').verdict === 'approve').toBe(/^\s*(approve|yes|y|ok)(\s|$)/i.test(text));
    }),
    { seed: SEED, numRuns: 2000 },
  );
});

const question = (labels, more = {}) => ({
  id: 'q',
  text: '?',
  options: labels.map((label) => ({ label })),
  ...more,
});

test.each([
  ['2', question(['East', 'West']), ['West']],
  ['east', question(['East', 'West']), ['East']],
  ['"3"', question(['East', 'West']), ['3']],
  ['3 of each', question(['East', 'West']), ['3 of each']],
  ['3', question([]), ['3']],
  ['2 1 2', question(['East', 'West'], { multiple: true }), ['West', 'East']],
  ['west, 1', question(['East', 'West'], { multiple: true }), ['West', 'East']],
  ['East, if it is up', question(['East', 'West'], { multiple: true }), ['East, if it is up']],
  ['"2"', question(['3', '5']), ['2']],
])('the answer %j picks options only where it clearly names them', (text, asked, answer) => {
  expect(parseAnswer(text, asked)).toEqual(answer);
});

test.each([
  ...['3', '0', '-1', '2.', '#2', '1, 2'].map((text) => [text, question(['East', 'West'])]),
  ...['1 3', 'west, 3'].map((text) => [text, question(['East', 'West'], { multiple: true })]),
  ['2', question(['3', '5'])],
])('the number %j, which is no option, is refused', (text, asked) => {
  expect(() => parseAnswer(text, asked)).toThrow('is not an option');
});

test('an answer is options of the question, or else the very text, and never a stray number', () => {
  const text = fc.string({ unit: fc.constantFrom(...'12ab, '), minLength: 1 });
  fc.assert(
    fc.property(text, fc.array(text), fc.boolean(), (typed, labels, multiple) => {
      let answer;
      try {
        answer = parseAnswer(typed, question(labels, { multiple }));
      } catch (error) {
        return expect([error.code, typed]).toEqual(['usage', expect.stringMatching(/\d/)]);
      }
      if (labels.length > 0 && /^\d+$/.test(typed)) expect(labels).toContain(answer[0]);
      expect(answer.length).toBeGreaterThan(0);
      if (!answer.every((each) => labels.includes(each))) expect(answer).toEqual([typed.trim()]);
    }),
    { seed: SEED, numRuns: 1000 },
  );
});

test('answers on a command line name their question, unless there is only one', () => {
  const asking = (...questions) => aGate({ ask: { kind: 'question', questions } });
  const two = asking(question(['East', 'West']), { id: 'when', text: '?' });
  expect(parseAnswers(['x=1'], asking(question([])))).toEqual({ q: ['x=1'] });
  expect(parseAnswers(['q=2', 'when=a=b'], two)).toEqual({ q: ['West'], when: ['a=b'] });
  expect(() => parseAnswers(['2'], two)).toThrow("The questions' ids are: q, when");
  expect(() => parseAnswers(['q=1', 'q=2'], two)).toThrow('takes one answer');
  expect(() => parseAnswers(['1'], aGate())).toThrow('only a question takes an answer');
});
