import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '@holdpoint/testing';
import { fileMemory } from '../hook/file-memory';
import { addedFolders, clueTo, wasTyped } from './transcript';

let file, memory;
beforeEach(() => void ([file, memory] = [join(tempFolder(), 't.jsonl'), fileMemory(tempFolder())]));

const add = (...entries) =>
  appendFileSync(file, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
const environment = (...additionalWorkingDirectories) => ({
  type: 'attachment',
  attachment: { type: 'environment', snapshot: { additionalWorkingDirectories } },
});
const typed = { type: 'user', promptId: 'p', promptSource: 'typed', origin: { kind: 'human' } };
const saidByModel = (input) => ({ type: 'assistant', message: { content: [{ type: 'tool_use', input }] } });

test.each([
  [typed, true],
  [{ type: 'user', promptId: 'p', promptSource: 'sdk' }, true],
  [{ type: 'user', promptId: 'p', promptSource: 'system' }, false],
  [{ ...typed, promptId: 'another' }, undefined],
  [saidByModel(typed), undefined],
])('after a prompt, %j says that it was typed: %s', (entry, expected) => {
  add(typed);
  const clue = clueTo({ transcript_path: file, prompt_id: 'p' });
  add(entry);
  expect(wasTyped(clue)).toBe(expected);
});

test("the added folders are the latest that Claude Code wrote down, and never the model's", () => {
  const folders = () => addedFolders(file, 's', memory);
  expect(folders()).toEqual([]);
  add(environment('/a'), saidByModel(environment('/forged')), { pad: 'x'.repeat(5_000_000) });
  expect([folders(), folders()]).toEqual([['/a'], ['/a']]);
  const line = JSON.stringify(environment('/b'));
  appendFileSync(file, line.slice(0, -9));
  expect(folders()).toEqual(['/a']);
  appendFileSync(file, `${line.slice(-9)}\n`);
  expect(folders()).toEqual(['/b']);
});
