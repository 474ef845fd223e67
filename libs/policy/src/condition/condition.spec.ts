import { readJson } from '@holdpoint/contracts';
import fc from 'fast-check';
import { asking, DANGER, mcp, policy, shell, tool } from '../call.fixture';
import { explain } from '../index';
import { cached } from './cache';
import { conditionError } from './index';

/** True, false, or why it failed. */
function evaluate(when, call) {
  const [{ result, why }] = explain(call, policy('manual', [{ when, ruling: 'allow' }])).trace;
  return result === 'failed' ? why : result === 'matched';
}
const onArgs = (when, json) => evaluate(when, tool('pay', readJson(json)));

it.each([
  ["kind == 'tool' && tool == 'list' && server == 'wiki' && 'mcp' in boundaries", mcp('wiki', 'list')],
  ["server == '' && delegation == null && impacts == [] && context == {}", tool('a')],
  ["agent == 'default' && task.owner == 'admin' && task.title == '' && !task.unattended", tool('a')],
  ["labels.env == 'prod' && !has(labels.team)", tool('a', {}, { labels: { env: 'prod' } })],
  ["delegation.fromAgent == 'planner'", tool('a', {}, { delegation: { fromAgent: 'planner' } })],
  [
    "risk.level == 'danger' && 'deletion' in risk.families && shell.scope == 'rm'",
    shell('rm', { findings: [DANGER] }),
  ],
  ["tool == 'a/b' && args.n == 1", asking({ kind: 'workflow', workflow: 'a', step: 'b', data: { n: 1 } })],
  [
    "file.paths.all(p, p.isUnder('/srv/docs') && !p.isUnder('/srv/doc'))",
    tool('Edit', { path: '/srv/x/../docs/a' }),
  ],
  ["args.to.lowerAscii().split('@')[1].matches('^example[.]com$')", tool('a', { to: 'A@Example.com' })],
  ['args.list.filter(n, n > 1).map(n, n * 2) == [4, 6]', tool('a', { list: [1, 2, 3] })],
])('sees %s', (when, call) => expect(evaluate(when, call)).toBe(true));

it.each([
  ['args.n > 100', '100.5', true],
  ['args.n > 100', '1e2', false],
  ['args.n == 100 && args.n in [100]', '100.0', true],
  ['args.n / 100 > 5 && args.n % 2 == 0 && 1 + args.n == 551', '550', true],
  ['args.n == 9007199254740992', '9007199254740993', false],
  ['args.n <= 9007199254740992.0', '9007199254740993', false],
  ['args.n == 1234567890123456800', '1234567890123456800', true],
])('takes %s of %s to be %s', (when, n, expected) => expect(onArgs(when, `{"n":${n}}`)).toBe(expected));

it.each([
  ['args.n <= 100', '100.00000000000000000001'],
  ['args.n != 5', '1e400'],
  ['!(5 in args.n)', '[123456789012345678901234567890]'],
  ['args.n * 1.0 <= 9007199254740992', '9007199254740993'],
  ['!(args.n / 0 > 1)', '0'],
  ['!(double(args.n) > 100)', '"NaN"'],
])('fails %s of %s rather than round it', (when, n) => expect(onArgs(when, `{"n":${n}}`)).toMatch(/exactly/));

it('is not troubled by odd values that it does not read', () => {
  const json = '{"big":1e400,"__proto__":1,"constructor":2,"$typeName":"google.protobuf.BoolValue","n":1}';
  expect(onArgs('args.n == 1 && args.constructor == 2', json)).toBe(true);
});

it.each([
  ['args.text > 100', /wrong type/],
  ['args.text', /neither true nor false/],
  ['int(args.text) > 1', /could not be evaluated/],
  ['args[args.text] == 1', /does not have$/],
])('says why %s failed without quoting the call', (when, words) => {
  const why = evaluate(when, tool('a', { text: 'hunter2' }));
  expect(why).toMatch(words);
  expect(why).not.toContain('hunter2');
});

describe('cost', () => {
  const big = tool('a', { list: Array.from({ length: 3000 }, (_, n) => n), text: 'a'.repeat(500_000) });

  it.each([
    'args.list.all(a, args.list.all(b, true))',
    'args.list.exists(a, args.text.contains("b")) || true',
    'args.list.all(a, args.list == args.list)',
    'args.text.matches("(a|b){500}c")',
  ])('stops %s', (when) => expect(evaluate(when, big)).toMatch(/too much work/));

  it('leaves room for ordinary conditions on a big call', () => {
    expect(evaluate('args.list.all(n, n >= 0) && !args.text.contains("DROP")', big)).toBe(true);
    expect(evaluate('args.text.matches("^(a+)+$")', tool('a', { text: `${'a'.repeat(50_000)}!` }))).toBe(
      false,
    );
  });

  it('is shared by all the rules that one call meets', () => {
    const rules = Array.from({ length: 200 }, (_, n) => ({
      when: `args.text.contains("b${n}")`,
      ruling: 'deny',
    }));
    const { trace, ruling } = explain(big, policy('allow', rules));
    expect([trace[0].result, trace[199].result, ruling.outcome]).toEqual(['skipped', 'failed', 'manual']);
  });

  it('keeps only the most recently used programs', () => {
    const made = [];
    const get = cached(
      (key) => made.push(key),
      2,
      () => 1,
    );
    for (const key of 'abacab') get(key);
    expect(made.join('')).toBe('abcb');
  });
});

it('never throws, and never evaluates a condition that it would not save', () => {
  const token = fc.constantFrom(
    ...`args .a [0] ( ) [ ] ! && || == > + 1 'a' true , ? : has( .all(x, x risk .level size( { }`.split(' '),
  );
  fc.assert(
    fc.property(fc.array(token, { minLength: 1, maxLength: 7 }), fc.jsonValue(), (tokens, a) => {
      const when = tokens.join(' ');
      const result = evaluate(when, tool('a', { a }));
      return conditionError(when) === null || typeof result === 'string';
    }),
    { seed: 11, numRuns: 1500 },
  );
});

it.each([
  ['args.n == 5', '"5"'],
  ["args.n != 'prod'", '["prod"]'],
  ["args.n in ['prod']", '["prod"]'],
])('fails %s on %s, which a tool might take for the same', (when, json) => {
  expect(onArgs(when, `{"n":${json}}`)).toContain('wrong type');
});
