import { writeFileSync } from 'node:fs';
import { validateHeaderValue } from 'node:http';
import { join } from 'node:path';
import { SEED, tempFolder } from '@holdpoint/testing';
import fc from 'fast-check';
import { whole } from './link';
import { headersOf, MirroredArguments, mismatchIn } from './mirrored';
import { remoteAt } from './remote-address';

describe('mirrored headers', () => {
  const value = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom(' a', '=?base64?YQ==?=', 'a'),
    fc.integer(),
    fc.boolean(),
  );

  test('any value can be sent, and matches only itself', () => {
    fc.assert(
      fc.property(value, value, (one, other) => {
        const headers = headersOf({ h: one });
        validateHeaderValue('h', headers.h);
        expect(mismatchIn(headers, { h: one })).toBeUndefined();
        if (String(one) !== String(other)) expect(mismatchIn(headers, { h: other })).toBe('h');
      }),
      { seed: SEED },
    );
  });

  test('a header is there exactly when the body has a value', () => {
    expect([
      mismatchIn({ h: 'a' }, { h: undefined }),
      mismatchIn({}, { h: 'a' }),
      mismatchIn({}, { h: null }),
    ]).toEqual(['h', 'h', undefined]);
  });

  test('marked arguments are found at any depth, on any page of the list, which is read once', async () => {
    const where = { properties: { region: { 'x-mcp-header': 'Region' }, bad: { 'x-mcp-header': 'a\r\nb' } } };
    const exchange = jest.fn(async ({ body }) => {
      const last = { tools: [{ name: 'query', inputSchema: { properties: { where } } }] };
      return whole(200, {
        id: 1,
        result: body.message.params.cursor ? last : { tools: [], nextCursor: '2' },
      });
    });
    const mirrored = new MirroredArguments({ exchange });
    const call = {
      method: 'tools/call',
      params: { name: 'query', arguments: { where: { region: 'eu', bad: 1 } } },
    };
    await mirrored.of(call);
    expect([await mirrored.of(call), exchange.mock.calls.length]).toEqual([{ 'mcp-param-region': 'eu' }, 2]);
  });
});

describe("a remote server's credentials", () => {
  const URL = 'https://example.com/mcp';

  test.each(['utf8', 'utf16le'])('read the same from a file that Windows saved in %s', (encoding) => {
    const file = join(tempFolder(), 'headers');
    writeFileSync(file, '\ufeff# Ours\r\n\r\nAuthorization:  Bearer a:b \r\nX-Team : blue', encoding);
    expect(remoteAt(URL, file).headers).toEqual({ authorization: 'Bearer a:b', 'x-team': 'blue' });
  });

  test.each([
    'secret',
    'Bearer secret',
    'Authorization=secret',
    'Authorization: “secret”',
    'Authorization:',
    'Mcp-Name: secret',
    'a: secret',
  ])('are refused by the line, and not quoted: %s', (row) => {
    expect(() => remoteAt(URL, undefined, { HOLDPOINT_MCP_HEADERS: `A: b\n${row}` })).toThrow(
      /^Line 2 (?!.*secret)/,
    );
  });

  test('are not quoted when typed in place of the file', () => {
    expect(() => remoteAt(URL, 'Authorization: Bearer secret')).toThrow(/^(?!.*secret).*takes the path/);
  });
});
