import { tempFolder } from '@holdpoint/testing';
import { fileMemory } from './file-memory';
import { Inbox } from './inbox';

const messages = (...ids) => ids.map((id) => ({ id, text: id, from: { name: 'Ana' } }));

test('parallel calls give each message once, in whichever order their answers come', () => {
  const inbox = new Inbox(null, fileMemory(tempFolder()));
  const cursor = inbox.cursor('s');
  const open = (...ids) => inbox.open('s', cursor, messages(...ids) as never).map((text) => text.at(-1));

  expect([open('a', 'b'), open('a'), open(), open('a', 'b', 'c')]).toEqual([['a', 'b'], [], [], ['c']]);
  expect(inbox.cursor('s')).toBe('c');
});

test('a session whose task is gone starts from the first message of the next', async () => {
  const inbox = new Inbox(null, fileMemory(tempFolder()));
  inbox.open('s', '', messages('pruned') as never);
  await inbox.catchUp('s', undefined);
  expect(inbox.cursor('s')).toBe('');
});
