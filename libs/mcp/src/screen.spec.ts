import { Readable } from 'node:stream';
import { canonicalJson, readJson } from '@holdpoint/contracts/json';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { linesOf } from './stdio/lines';
import { screen } from './screen';

const CALL = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"write","arguments":{}}}';

test.each([
  ['a batch', `[{"jsonrpc":"2.0","id":2,"method":"ping"},${CALL}]`],
  ['a batch in a batch', `[[${CALL}]]`],
  ['a notification', CALL.replace('"id":1,', '')],
  ['a null id', CALL.replace('"id":1', '"id":null')],
  ['a repeated method', CALL.replace('"params"', '"method":"ping","params"')],
  ['a member in another letter case', CALL.replace('"method"', '"method":"ping","Method"')],
  ['a method in another letter case', CALL.replace('tools/call', 'Tools/Call ')],
  ['a method in a list', CALL.replace('"tools/call"', '["tools/call"]')],
  ['a second set of arguments', CALL.replace('"arguments"', '"argumentſ":{"a":1},"arguments"')],
  ['arguments that are not an object', CALL.replace('{}', '[]')],
  ['two messages on a line', `{"jsonrpc":"2.0","id":2,"method":"ping"}${CALL}`],
])('a tool call does not slip by as %s', (_, line) => {
  expect(screen(line).type).toBe('refused');
});

test('a carriage return cannot start a second message inside one that is passed on', () => {
  const { type, line } = screen(`{"jsonrpc":"2.0","id":2,"method":"ping","params":\r${CALL}\r}`);
  expect([type, line.includes('\r')]).toEqual(['other', false]);
});

test('each request of a refused batch gets its error', () => {
  const { reply } = screen(
    `[{"jsonrpc":"2.0","id":2,"method":"ping"},{"jsonrpc":"2.0","method":"n"},${CALL}]`,
  );
  expect(JSON.parse(reply).map(({ id, error }) => [id, error.code])).toEqual([
    [2, -32600],
    [1, -32600],
  ]);
});

test('the arguments that are claimed are the ones that go upstream', () => {
  fc.assert(
    fc.property(
      fc.dictionary(fc.string({ unit: 'binary' }), fc.jsonValue({ stringUnit: 'binary' })),
      (args) => {
        const text = `{"n":9007199254740993,"given":${JSON.stringify(args)}}`;
        const { call } = screen(CALL.replace('{}', () => text));
        expect(canonicalJson(call.args)).toBe(canonicalJson(readJson(text)));
        expect(canonicalJson(readJson(call.line).params.arguments)).toBe(canonicalJson(call.args));
        expect(call.line).toContain('9007199254740993');
      },
    ),
    { seed: SEED },
  );
});

test('no damaged call is passed on while it is still a call', () => {
  fc.assert(
    fc.property(fc.nat(CALL.length), fc.nat(3), fc.string({ maxLength: 3 }), (at, cut, inserted) => {
      const screened = screen(CALL.slice(0, at) + inserted + CALL.slice(at + cut));
      const passed = screened.type === 'other' ? [JSON.parse(screened.line)].flat() : [];
      expect(passed.map(({ method }) => method)).not.toContain('tools/call');
    }),
    { seed: SEED, numRuns: 1000 },
  );
});

test('lines come out whole, wherever the chunks end', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.json({ stringUnit: 'grapheme' })),
      fc.integer({ min: 1, max: 40 }),
      async (lines, size) => {
        const bytes = Buffer.from(lines.map((line) => `${line}\n`).join(''));
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
          bytes.subarray(at * size, (at + 1) * size),
        );
        const read = [];
        for await (const line of linesOf(Readable.from(chunks))) read.push(line.toString());
        expect(read).toEqual(lines);
      },
    ),
    { seed: SEED, numRuns: 40 },
  ));
