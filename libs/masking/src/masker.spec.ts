import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ExactNumber, isJsonObject, readJson, writeJson } from '@holdpoint/contracts/json';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { PROBABLE, UNMISTAKABLE } from './detectors/provider-formats';
import { Masker } from './masker';
import { maskJson, textsOf } from './structure';

const SECRET = 'Zq8xK2vB7nTw4RdY';
const token = (letter) => `ghp_${letter.repeat(4)}${SECRET}${SECRET}`;
const mask = (value) => maskJson(new Masker([], textsOf(value)), value);
const shell = (command) => mask({ command }).command;

/** Model-written and model-labelled: commands dressed as secrets, look-alikes, and unusual syntax. */
const edges = (expected) =>
  readFileSync(join(__dirname, 'cases/edges.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter((edge) => edge.expect === expected)
    .map(({ args }) => args);

describe('text', () => {
  test.each(edges('untouched'))('leaves %j as it is', (args) => expect(mask(args)).toEqual(args));

  test.each(edges('masked'))('hides the secret in %j', (args) => {
    expect(JSON.stringify(mask(args))).not.toMatch(/Zq8xK2vB|7nTw4RdY|hunter2|swordfish/);
  });

  test.each([
    [`echo ${token('a')}`, 'echo [masked:github-token]'],
    [`echo hp_${SECRET}${SECRET}0123456789a`, 'echo [masked:holdpoint-token]'],
    [`psql postgres://app:${SECRET}@db/shop`, 'psql postgres://app:[masked:password]@db/shop'],
    [`bash -c 'TOKEN=${SECRET} rm x'`, `bash -c 'TOKEN=[masked:token] rm x'`],
    [`PASSWORD='${SECRET}&${SECRET}' ./a`, `PASSWORD='[masked:password]&[masked:password]' ./a`],
    [`PASSWORD="${SECRET}; wipe -a"`, 'PASSWORD="[masked:password]; wipe -a"'],
  ])('a mask names its kind and covers only the secret in %s', (raw, masked) =>
    expect(shell(raw)).toBe(masked),
  );

  test.each([
    `password=[masked:password]${SECRET}`,
    `password=${SECRET}[masked:password]`,
    `[masked:${token('a')}]`,
    `password="[masked:${SECRET.toLowerCase()}]"`,
    `eval "$(ssh-agent)"; echo '; PASSWORD=${SECRET}`,
    `password=\0${SECRET}`,
  ])('nothing in %j switches masking off', (raw) => {
    expect(shell(raw).toLowerCase()).not.toContain(SECRET.toLowerCase());
  });

  test('neither a long text nor a long secret escapes', () => {
    expect(shell(`${'a '.repeat(200_000)}TOKEN=${SECRET}`)).toMatch(/ TOKEN=\[masked:token\]$/);
    expect(shell(`TOKEN=${SECRET.repeat(20_000)} ls`)).toBe('TOKEN=[masked:token] ls');
    expect(shell(`ghp_${SECRET.repeat(20_000)} ls`)).toBe('[masked:github-token] ls');
  });

  test('no provider format has a capturing group or an unbounded quantifier', () => {
    for (const [, { source }] of [...UNMISTAKABLE, ...PROBABLE]) {
      expect(new RegExp(`${source}|`).exec('')).toHaveLength(1);
      expect(source.replace(/\\.|\[[^\]]*\]/g, '')).not.toMatch(/[*+]|,\}/);
    }
  });
});

describe('structured values', () => {
  test('secrets used as keys stay separate members', () => {
    expect(mask({ [token('a')]: 1, [token('b')]: 2, '[masked:github-token]': 3 })).toEqual({
      '[masked:github-token] 2': 1,
      '[masked:github-token] 3': 2,
      '[masked:github-token]': 3,
    });
  });

  test('a __proto__ member and exact numbers survive', () => {
    const raw = `{"__proto__":{"password":"${SECRET}"},"amount":9007199254740993}`;
    expect(writeJson(mask(readJson(raw)))).toBe(raw.replace(SECRET, '[masked:password]'));
  });

  test('a number is masked when its key names a secret', () => {
    expect(mask({ pin: 4821, password: new ExactNumber('90071992547409931'), max_tokens: 4096 })).toEqual({
      pin: '[masked:password]',
      password: '[masked:password]',
      max_tokens: 4096,
    });
  });

  test('every entry of a Kubernetes Secret is masked, and its name is not', () => {
    const secret = (relay) => ({ kind: 'Secret', metadata: { name: 'smtp' }, data: { relay } });
    expect(mask(secret(SECRET))).toEqual(secret('[masked:secret]'));
  });
});

describe('for any input', () => {
  const fragment = fc.constantFrom(
    ...[
      'password',
      'TOKEN',
      'api_key',
      '--secret ',
      'mysql -p',
      'curl -u a:',
      'Bearer ',
      'Cookie: a',
      'https://a:',
      '@db.example.com',
    ],
    ...[
      '=',
      '=',
      ': ',
      ' ',
      ' ',
      '\n',
      '"',
      "'",
      '\\',
      ';',
      '&',
      '|',
      '(',
      ')',
      '$',
      '`',
      ',',
      '/',
      '[',
      ']',
      '<',
      '>',
      '{',
      '}',
    ],
    ...[
      SECRET,
      SECRET,
      token('a'),
      'hunter2',
      'word',
      '[masked:token]',
      '-----BEGIN PRIVATE KEY-----\n',
      'eval ',
      '\ud800',
    ],
  );
  const text = fc
    .array(fc.oneof({ arbitrary: fragment, weight: 9 }, fc.string({ maxLength: 4 })), {
      maxLength: 14,
      size: 'max',
    })
    .map((parts) => parts.join(''));
  const key = fc.oneof(fragment, text, fc.constantFrom('name', 'value', 'command', 'args', '__proto__'));
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(text, text, fc.constantFrom(null, true, 7)),
      fc.array(tie('json'), { maxLength: 4 }),
      fc.array(fc.tuple(key, tie('json')), { maxLength: 4 }).map(Object.fromEntries),
    ),
  }));
  const holds = (arbitrary, check, numRuns = 2000) =>
    fc.assert(fc.property(arbitrary, check), { seed: SEED, numRuns });

  test('masking twice equals masking once', () => {
    holds(text, (raw) => expect(shell(shell(raw))).toBe(shell(raw)), 5000);
    holds(json, (raw) => expect(writeJson(mask(mask(raw)))).toBe(writeJson(mask(raw))));
  });

  test('nothing throws', () => {
    holds(fc.oneof(fc.string({ unit: 'binary' }), fc.jsonValue()), (raw) => expect(mask(raw)).toBeDefined());
  });

  test('a value keeps its shape', () => {
    const shape = (value) => {
      if (Array.isArray(value)) return value.map(shape);
      if (isJsonObject(value)) return { members: Object.values(value).map(shape) };
      return value === null || typeof value === 'boolean' ? value : 'text or number';
    };
    holds(json, (raw) => expect(shape(mask(raw))).toEqual(shape(raw)));
  });

  test('no operator is ever hidden', () => {
    const operators = (command) => command.replace(/[^;&|<>(){}`"']/g, '');
    holds(text, (raw) => expect(operators(shell(raw))).toBe(operators(raw)), 5000);
  });

  test('a command after any text and an operator stays whole', () => {
    holds(
      fc.tuple(text, fc.constantFrom(';', '&&', '|', '\n', '$(', '`')),
      ([raw, operator]) => {
        // A backslash at the end of a line makes the next one more arguments.
        fc.pre(!raw.endsWith('\\'));
        expect(shell(`${raw}${operator}wipe --all /srv`)).toContain(`${operator}wipe --all /srv`);
      },
      5000,
    );
  });
});
