import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CliError } from '@holdpoint/contracts/cli-error';
import { initialPolicy } from '@holdpoint/policy';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { policySchema } from './schema';
import { parsePolicyFile } from './policy-file';
import { toJson, toYaml } from './print';

const read = (content, name = 'p.yaml') => parsePolicyFile(name, Buffer.from(content)).change;
const docs = (name) => readFileSync(join(__dirname, '../../../docs', name), 'utf8');

const RULES = [
  { tool: 'release/*', ruling: 'deny' },
  { server: 'chat', when: "args.to == '#ops' // né", ruling: 'manual', approvers: ['Zoë'] },
];
const POLICY = { interactive: { default: 'allow', rules: RULES } };
const YAML = `interactive:
  default: allow
  rules:
    - tool: release/*
      ruling: deny
    - server: chat
      when: args.to == '#ops' // né
      ruling: manual
      approvers: [Zoë]
`;
const JSON_TEXT = JSON.stringify(POLICY, null, '\t');
const utf16 = (text) => Buffer.from(text, 'utf16le');

describe.each([
  ['p.yaml', YAML],
  ['p.json', JSON_TEXT],
  ['standard input', YAML],
  ['standard input', JSON_TEXT],
])('%s (%#)', (name, text) => {
  it.each([
    ['as it is', text],
    ['with a BOM', `\ufeff${text}`],
    ['with CRLF', text.replaceAll('\n', '\r\n')],
    ['with CR', text.replaceAll('\n', '\r')],
    ['in UTF-16LE with a BOM', utf16(`\ufeff${text}`)],
    ['in UTF-16BE with a BOM', utf16(`\ufeff${text}`).swap16()],
    ['with rulings in another case', text.replace('deny', 'DENY').replace('allow', 'Allow')],
    [
      'with comments',
      text === YAML ? text.replace(/\n/g, ' # “it’s”\n') : `/* a "b */${text.replace(/\n/g, " // it's\n")}`,
    ],
  ])('is the same policy %s', (_, content) => expect(read(content, name)).toEqual(POLICY));

  it.each([
    ['Latin-1', Buffer.from(text, 'latin1')],
    ['UTF-16LE with no BOM', utf16(text)],
    ['UTF-16BE with no BOM', utf16(text).swap16()],
  ])('names the encoding as the cause when it is %s', (_, bytes) => {
    expect(() => read(bytes, name)).toThrow(/:\d+:\d+: .*Save the file as UTF-8/);
  });
});

it('takes $schema, document markers, and rules shared through an anchor', () => {
  const text = `---\n$schema: x\n${YAML.replace('interactive:', 'interactive: &both')}unattended: *both\n---\n`;
  expect(read(text)).toEqual({ ...POLICY, unattended: POLICY.interactive });
});

const rule = (...lines) =>
  `interactive:\n  default: manual\n  rules:\n    - ruling: allow\n${lines.map((row) => `      ${row}\n`).join('')}`;

it.each([
  [['when: |', '  args.a // large', '  || args.b'], 'args.a // large\n|| args.b\n'],
  [
    ['when: >', "  args.a == 'https://a'", '  || args.b // last'],
    "args.a == 'https://a' || args.b // last\n",
  ],
])('keeps all of the condition %j', (lines, when) =>
  expect(read(rule(...lines)).interactive.rules).toEqual([{ ruling: 'allow', when }]),
);

it.each([
  ['', /^p.yaml:1:1: The file is empty/],
  ['# only a comment\n', /is empty/],
  ['{}', /sets nothing/],
  ['```yaml\ntools: all\n```', /:1:1: .*code fence/],
  ['interactive:\n  default: allow\n\trules: []', /:3:1: .*tabs/],
  ['- a', /must be a mapping/],
  ['default: allow', /belongs under interactive/],
  [`${YAML}---\n${YAML}`, /:10:1: A second document/],
  ['interactive:\n\tdefault: allow', /:2:1: .*tabs/],
  ['interactive:\n\u00a0\u00a0default: allow', /:2:1: .*non-breaking/],
  ['interactive:\ntools: all', /:1:13: interactive has no value/],
  ['tools:\n  - Read\n    - Write', /:2:5: .*runs on/],
  [rule('tool: a', 'ruling: deny'), /:6:7: This key is repeated/],
  [rule('tool: “Bash”'), /:5:13: .*curly quote/],
  [rule('when: tool == ‘a’'), /:5:7: .*curly quotes/],
  [rule("when: args.a == 'rm\u00a0-r'"), /:5:26: .*non-breaking/],
  [rule('tool: Ba\u200bsh'), /:5:15: .*invisible character \(U\+200B\)/],
  [rule('tool: a', 'when:'), /:6:12: when has no value/],
  [rule('tool: a', 'when: # args.a'), /:6:\d+: when has no value/],
  [rule('tool: a', 'when: null'), /when has no value/],
  [rule('tool: a', 'when: !task.unattended'), /:6:13: .*tag/],
  [rule('tool: a', 'when: ! task.unattended'), /:6:13: .*tag/],
  [rule('tool: a', 'when: !has(args.a) || args.b'), /:6:13: .*tag/],
  [rule('tool: *'), /:5:\d+: .*leading \*/],
  [rule('tool: *_file'), /:5:13: .*leading \*/],
  [rule("when: args.a == 'see #4'"), /:5:13: The # on this line cuts when short/],
  [rule("when: args.a == 'see # 4'"), /:5:7: .*The # on this line starts a comment/],
  [rule('when: >', '  args.a > 1 // large', '  || args.b'), /:5:13: YAML joins these lines/],
  [rule('when: args.a > 1 // large', '  || args.b'), /:5:13: YAML joins these lines/],
  [rule('when: "args.a > 1 // large', '  || args.b"'), /:5:13: YAML joins these lines/],
  [rule('when: args.a ? true : false'), /:5:\d+: .*quotes/],
  [rule("when: 'a' in impacts"), /:5:\d+: .*quote the whole/],
  [rule('tool: a', 'aprovers: [ops]'), /:6:7: interactive.rules\[0\].aprovers is not a known field/],
  [rule('tool: a', 'barOwner: no'), /:6:7: .*must be true or false/],
  [rule('when: arg.a'), /:5:7: .*unknown variable arg/],
  [rule(), /:4:7: .*nothing to match on/],
  ['interactive: &a\n  default: allow\n  rules: [*a]', /:3:11: This refers to what it is part of/],
])('refuses %j, and says where and why', (text, message) => expect(() => read(text)).toThrow(message));

it.each([
  ['{"tools": "all",\n "tools": []}', /:2:2: This key is repeated/],
  ['{"tools": ["a"\n"b"]}', /:2:1: This is not valid JSON/],
  ['{"tools": [a]}', /:1:12: This is not valid JSON/],
  ['{“tools”: "all"}', /:1:2: .*curly quote/],
  ['{"tools": null}', /tools has no value/],
  ['{"tools": "all"', /not valid JSON/],
  ['{"tools": "all"} /* open', /not valid JSON/],
  ['{"tools": "all"}\n{"tools": []}', /:2:1: /],
])('refuses the JSON %j', (text, message) => expect(() => read(text, 'p.json')).toThrow(message));

it("places the server's errors, and says when one is in a part that the file leaves alone", () => {
  const { message } = parsePolicyFile('p.yaml', Buffer.from(YAML)).locate([
    { path: ['interactive', 'rules', 1, 'approvers', 0], message: 'is nobody' },
    { path: ['unattended', 'rules', 0], message: 'is wrong' },
  ]);
  expect(message.split('\n')).toEqual([
    'p.yaml:9:19: interactive.rules[1].approvers[0] is nobody.',
    'p.yaml:1:1: In the saved policy, which this file keeps, unattended.rules[0] is wrong.',
  ]);
});

it('reads back whatever it prints, and prints no hidden character', () => {
  const unit = fc.constantFrom(
    ...'a #:!*&-"\'\\/“\n\t\u00a0\u202e\u001b\ufffd\u0085é😀',
    'null',
    '1',
    '\ud800',
  );
  const text = fc.string({ unit, minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(text, text, (description, name) => {
      const policy = { ...initialPolicy('coding'), tools: [name.replaceAll('*', 'x')] };
      policy.interactive.rules[0].description = description;
      expect(read(toYaml(policy))).toEqual(policy);
      expect(read(toJson(policy), 'p.json')).toEqual(policy);
      expect(toYaml(policy)).not.toMatch(/(?!\n)\p{C}/u);
    }),
    { seed: SEED, numRuns: 300 },
  );
});

it('answers any damage to a file with a policy or a placed message', () => {
  const insert = fc.constantFrom(...'\n\t :-#!&*?|>[]{},"\'%@`\0', '', '---\n', '/*', '<<: ', '*a', '&a ');
  const edits = fc.array(fc.tuple(fc.nat(250), fc.nat(3), insert), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(fc.constantFrom(YAML, JSON_TEXT), edits, (text, changes) => {
      const damaged = changes.reduce(
        (all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut),
        text,
      );
      try {
        read(damaged, 'p');
      } catch (error) {
        expect(error).toBeInstanceOf(CliError);
        expect(error.message).toMatch(/^p:\d+:\d+: \S/);
      }
    }),
    { seed: SEED, numRuns: 1000 },
  );
});

it('publishes the current schema: run `holdpoint policy schema` to renew docs/policy.schema.json', () => {
  expect(JSON.parse(docs('policy.schema.json'))).toEqual(policySchema());
});

it('accepts every example in the manual', () => {
  const examples = [
    ...(docs('policy/policies.md') + docs('policy/limits.md')).matchAll(
      /```yaml\n(?!# holdpoint.yaml)([^]*?)```/g,
    ),
  ].map(([, text]) => read(text));
  expect(examples.length).toBeGreaterThan(2);
});
