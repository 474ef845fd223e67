import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CliError } from '@holdpoint/contracts/cli-error';
import { checkConfig, initialPolicy } from '@holdpoint/policy';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { draftFor, parseConfigFile, printConfig, withVariables } from './config-file';

const parse = (content, name = 'h.yaml') => parseConfigFile(name, Buffer.from(content));
const TEAM = readFileSync(join(__dirname, '../../../examples/team/holdpoint.yaml'), 'utf8');
const { config: team } = parse(TEAM);

function faultIn(text) {
  try {
    const file = parse(text);
    return file.locate(checkConfig(file.config)).message;
  } catch (error) {
    if (error instanceof CliError) return error.message;
    throw error;
  }
}

it.each([
  ['Windows line ends and a byte order mark', `\ufeff${TEAM.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${TEAM}`, 'utf16le')],
  ['document marks and spaces at line ends', `---\n${TEAM.replaceAll('\n', '  \n')}...\n`],
  ['our own words in capitals', TEAM.replaceAll('[admin]', '[Admin]').replaceAll(': coding', ': CODING')],
  ['what export prints', printConfig(team)],
])('reads the same workspace from a file with %s', (_, content) => {
  expect(parse(content).config).toEqual(team);
});

it("shares parts through anchors, and leaves a label's letter case alone", () => {
  const text = 'agents:\n  - &a { name: a, labels: { mode: Fast, preset: X } }\n  - { <<: *a, name: b }\n';
  const labels = { mode: 'Fast', preset: 'X' };
  expect(parse(text).config.agents).toEqual([
    { name: 'a', labels },
    { name: 'b', labels },
  ]);
});

it.each([
  ['people:\n  - name: ana\n    role: admin', /^h.yaml:3:5: people\[0\].role is not a known field/],
  ['people:\n  - name: ana\n  - name: Ana', /^h.yaml:3:5: .* also the name of people\[0\]/],
  ['people: [{ name: ops }]\ngroups:\n  - name: ops', /^h.yaml:3:5: .* also the name of people\[0\]/],
  ['people:\n  - name: ana\n    name: ben', /^h.yaml:3:5: This key is repeated/],
  ['people:\ngroups: []', /^h.yaml:1:\d+: people has no value. Write \[\] for none/],
  ['people:\n  - name: 007', /^h.yaml:2:5: people\[0\].name must be a string/],
  ['groups:\n  - name: a\n    members: ana, ben', /^h.yaml:3:5: .* must be a list/],
  [
    'masking:\n  - name: a\n    pattern: order #[0-9]+',
    /^h.yaml:3:14: The # on this line cuts pattern short/,
  ],
  ['rules:\n  - tool: a\n    ruling: allow', /^h.yaml:3:5: .* only tighten/],
  ['interactive: { default: allow }', /^h.yaml:1:1: .* `holdpoint policy apply`/],
  ['people: []\nprune: true', /^h.yaml:2:1: prune is not a known field/],
  ['agents:\n  - <<: 5\n    name: a', /^h.yaml:\d+:\d+: .* <</],
  ['# Nothing yet', /^h.yaml:1:1: The file is empty. `holdpoint export`/],
])('names the line that is wrong in %j', (text, fault) => expect(faultIn(text)).toMatch(fault));

it('reads back what it prints, whatever the text in it', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary', minLength: 1, maxLength: 20 }),
    fc.constantFrom('<<', '~', '1', 'a, b]'),
  );
  fc.assert(
    fc.property(text, (typed) => {
      const config = {
        agents: [{ name: 'a', labels: { mode: typed }, policy: { tools: [typed, 'b'] } }],
        masking: [{ name: 'a', pattern: typed }],
      };
      expect(parse(printConfig(config)).config).toEqual(config);
    }),
    { seed: SEED, numRuns: 300 },
  );
});

it("fills variables into a webhook's URL and nowhere else, and names one that is not set", () => {
  const file = parse('rules: [{ tool: "${A}", ruling: deny }]\nwebhooks:\n  - url: https://a.example/${A}\n');
  expect(withVariables(file, { A: '$&b\n' })).toEqual({
    rules: [{ tool: '${A}', ruling: 'deny' }],
    webhooks: [{ url: 'https://a.example/$&b' }],
  });
  expect(() => withVariables(file, { A: '' })).toThrow('h.yaml:3:5: webhooks[0].url needs the variable A');
});

it("gives a simulation the workspace's rules, and the agent's own before its preset's", () => {
  const { rules, change } = draftFor('coder-infra', parse(TEAM));
  expect(rules).toEqual(team.rules);
  expect(change.interactive.rules).toEqual([
    expect.objectContaining({ approvers: ['security'] }),
    ...initialPolicy('coding').interactive.rules,
  ]);
  expect(draftFor('default', parse(TEAM)).change).toEqual({});
});

it.each(['team.md', 'operate/workspace-file.md', 'policy/policies.md'])(
  'takes the examples in %s',
  (page) => {
    const text = readFileSync(join(__dirname, '../../../docs', page), 'utf8');
    const examples = [...text.matchAll(/```yaml\n(# holdpoint.yaml[^]*?)```/g)];
    expect(examples).not.toEqual([]);
    for (const [, example] of examples) expect(checkConfig(parse(example).config)).toEqual([]);
  },
);
