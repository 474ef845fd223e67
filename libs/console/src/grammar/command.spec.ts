import fc from 'fast-check';
import { SEED } from '@holdpoint/testing';
import { CommandError } from '../errors';
import { parseArguments, parseLine } from './command';

test.each([
  ['approvals', { name: 'approvals', filter: 'all' }],
  ['/approvals Workflow', { name: 'approvals', filter: 'workflow' }],
  ['approvals --filter=tool', { name: 'approvals', filter: 'tool' }],
  ['approvals --filter tool', { name: 'approvals', filter: 'tool' }],
  ['tool-approvals', { name: 'approvals', filter: 'tool' }],
  ['approve k3f9', { name: 'approve', gate: 'k3f9' }],
  ['approve-tool k3f9 go  "on"', { name: 'approve', gate: 'k3f9', note: 'go  "on"' }],
  [' REJECT-TOOL\tk3f9 -- use --dry-run ', { name: 'reject', gate: 'k3f9', note: 'use --dry-run' }],
  [
    "approve k3f9 --grant it's fine - go",
    { name: 'approve', gate: 'k3f9', note: "it's fine - go", extras: { grant: true } },
  ],
  ['approve —grant k3f9', { name: 'approve', gate: 'k3f9', extras: { grant: true } }],
  [
    'approve k3f9 go --mode=accept_edits on',
    { name: 'approve', gate: 'k3f9', note: 'go on', extras: { mode: 'accept_edits' } },
  ],
  [
    `approve k3f9 --answer a=2 --answer when="after --six" --answer='a b' --answer don't`,
    { name: 'approve', gate: 'k3f9', extras: { answers: ['a=2', 'when=after --six', 'a b', "don't"] } },
  ],
  ['show k3f9', { name: 'show', gate: 'k3f9' }],
  ['tasks', { name: 'tasks' }],
  ['why run-42', { name: 'why', task: 'run-42' }],
  ['follow', { name: 'follow' }],
  ['follow run-42', { name: 'follow', task: 'run-42' }],
  ['intervene run-42 one\ntwo', { name: 'intervene', task: 'run-42', message: 'one\ntwo' }],
  ['stop run-42 wrong branch', { name: 'stop', task: 'run-42', note: 'wrong branch' }],
  ['restart run-42', { name: 'restart', task: 'run-42' }],
  [
    'restart run-42 --prompt "Fix it" --config model=small —config effort= once more',
    {
      name: 'restart',
      task: 'run-42',
      note: 'once more',
      extras: { prompt: 'Fix it', config: ['model=small', 'effort='] },
    },
  ],
])('%j is understood', (text, command) => {
  expect(parseLine(text)).toEqual(command);
});

test.each([
  ['approvals wokflow', '"wokflow" is not a filter. Use one of: all, tool, workflow, stuck.'],
  ['approvals --filter=', 'Use one of: all, tool, workflow'],
  ['approvals --filter', 'Use one of: all, tool, workflow'],
  ['tool-approvals workflow', 'Give one filter'],
  ['aprove k3f9', 'Use one of: approvals, approve, reject'],
  ['constructor', 'is not a command'],
  ['approve', 'Usage: approve ID [note]'],
  ['intervene run-42', 'The message is missing'],
  ['approve k3f9 --grnat', '"--grnat" is not a flag'],
  ['approve k3f9 -g', '"-g" is not a flag'],
  ['reject k3f9 --grant', 'takes only --suggest'],
  ['stop run-42 --grant', 'takes none'],
  ['stop run-42 use --force', 'put -- before it'],
  ['approve k3f9 --grant=no', 'takes no value'],
  ['approve k3f9 --answer', 'needs a value'],
  ['approve k3f9 --answer --grant', 'needs a value'],
  ['approve k3f9 --answer "open', 'needs a value'],
  ['approve k3f9 --mode auto', 'is not a mode'],
  ['approve k3f9 --mode ask_edits --mode accept_edits', 'given twice'],
  ['show a b', 'too many words'],
  ['tasks all', 'too many words'],
])('%j is refused, with what is allowed', (text, message) => {
  expect(() => parseLine(text)).toThrow(message);
});

test('an empty id, as from an unset shell variable, is refused', () => {
  expect(() => parseArguments(['approve', ''])).toThrow("The gate's id is missing");
  expect(() => parseArguments(['follow', ''])).toThrow('The task is missing');
});

test('any words give a command or a usage error, and the same from a line as from a list', () => {
  const known = fc.constantFrom('approvals', 'approve', 'tool-approvals', 'why', 'stop', 'intervene', 'tool');
  const outcome = (parse) => {
    try {
      return parse();
    } catch (error) {
      expect(error).toBeInstanceOf(CommandError);
      return error.message;
    }
  };
  const word = fc.oneof(
    known,
    fc.string({ unit: 'binary' }).filter((text) => /^[^\s/-]+$/.test(text)),
  );
  fc.assert(
    fc.property(fc.array(word, { maxLength: 4 }), (words) => {
      expect(outcome(() => parseLine(words.join(' ')))).toEqual(outcome(() => parseArguments(words)));
    }),
    { seed: SEED, numRuns: 1000 },
  );
});

test('wherever the flags stand among the words of a note, none is lost and none joins the note', () => {
  const word = fc.stringMatching(/^[a-z][a-z'.,=-]{0,5}$/).map((text) => ({ typed: text, word: text }));
  const answer = fc
    .stringMatching(/^[a-z0-9][a-z0-9 '=-]{0,8}$/)
    .map((text) => ({ typed: `--answer "${text}"`, answer: text }));
  const piece = fc.oneof(word, answer, fc.constant({ typed: '--grant', grant: true }));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      const { note = '', extras = {} } = parseLine(
        `approve k3f9 ${pieces.map(({ typed }) => typed).join(' ')}`,
      );
      expect(note).toBe(pieces.flatMap((each) => each.word ?? []).join(' '));
      expect(extras.answers ?? []).toEqual(pieces.flatMap((each) => each.answer ?? []));
      expect(extras.grant).toBe(pieces.find((each) => each.grant)?.grant);
    }),
    { seed: SEED, numRuns: 500 },
  );
});
