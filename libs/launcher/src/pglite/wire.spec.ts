import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { endsIdle, message, MessageReader, renameStatement } from './wire';

test('messages come out whole, however their bytes were cut up', () => {
  fc.assert(
    fc.property(fc.array(fc.uint8Array()), fc.integer({ min: 1, max: 40 }), (bodies, size) => {
      const sent = bodies.map((body) => message('Q', Buffer.from(body)));
      const [bytes, reader, read] = [Buffer.concat(sent), new MessageReader(), []];
      for (let at = 0; at < bytes.length; at += size) {
        reader.add(bytes.subarray(at, at + size));
        for (let next; (next = reader.next(true));) read.push(next);
      }
      expect(read).toEqual(sent);
    }),
    { seed: SEED },
  );
});

test('another protocol is refused, not buffered', () => {
  const reader = new MessageReader();
  reader.add(Buffer.from('GET / HTTP/1.1\r\n'));
  expect(() => reader.next(false)).toThrow('not the protocol');
});

test.each([
  ['P', 'a\0SELECT a\0', 'new-a\0SELECT a\0'],
  ['B', 'portal\0a\0rest', 'portal\0new-a\0rest'],
  ['D', 'Sa\0', 'Snew-a\0'],
  ['C', 'Sa\0', 'Snew-a\0'],
  ['P', '\0SELECT a\0', '\0SELECT a\0'],
  ['D', 'Pportal\0', 'Pportal\0'],
  ['Q', 'a\0', 'a\0'],
])('only a named statement is renamed: %s %j', (type, before, after) => {
  expect(renameStatement(message(type, before), (name) => `new-${name}`)).toEqual(message(type, after));
});

test('a row that looks like the end of a transaction does not pass for one', () => {
  expect(endsIdle(Buffer.concat([message('D', 'row'), message('Z', 'I')]))).toBe(true);
  expect(endsIdle(message('Z', 'T'))).toBe(false);
  expect(endsIdle(message('D', message('Z', 'I')))).toBe(false);
});
