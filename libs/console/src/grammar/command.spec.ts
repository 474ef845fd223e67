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
  [' REJECT-TOOL\tk3f9 use --dry-run ', { name: 'reject', gate: 'k3f9', note: 'use --dry-run' }],
  ['show k3f9', { name: 'show', gate: 'k3f9' }],
  ['tasks', { name: 'tasks' }],
  ['why run-42', { name: 'why', task: 'run-42' }],
  ['follow', { name: 'follow' }],
  ['follow run-42', { name: 'follow', task: 'run-42' }],
  ['intervene run-42 one\ntwo', { name: 'intervene', task: 'run-42', message: 'one\ntwo' }],
  ['stop run-42 wrong branch', { name: 'stop', task: 'run-42', note: 'wrong branch' }],
  ['restart run-42', { name: 'restart', task: 'run-42' }],
])('%j is understood', (text, command) => {
  expect(parseLine(text)).toEqual(command);
});

test.each([
  ['approvals wokflow', '"wokflow" is not a filter. Use one of: all, tool, workflow.'],
  ['approvals --filter=', 'Use one of: all, tool, workflow'],
  ['approvals --filter', 'Use one of: all, tool, workflow'],
  ['tool-approvals workflow', 'Give one filter'],
  ['aprove k3f9', 'Use one of: approvals, approve, reject'],
  ['constructor', 'is not a command'],
  ['approve', 'Usage: approve ID [note]'],
  ['intervene run-42', 'The message is missing'],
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
  const known = fc.constantFrom(
    'approvals',
    'approve',
    'tool-approvals',
    'why',
    'stop',
    'intervene',
    'tool',
    '--filter',
  );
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
    fc.string({ unit: 'binary' }).filter((text) => /^[^\s/]+$/.test(text)),
  );
  fc.assert(
    fc.property(fc.array(word, { maxLength: 4 }), (words) => {
      expect(outcome(() => parseLine(words.join(' ')))).toEqual(outcome(() => parseArguments(words)));
    }),
    { seed: SEED, numRuns: 1000 },
  );
});
