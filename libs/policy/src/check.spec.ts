import { policy } from './call.fixture';
import { checkPolicy, initialPolicy, namesIn } from './index';

const check = (rules, more = {}) =>
  checkPolicy({ ...initialPolicy(), interactive: { default: 'manual', rules }, ...more });
const allow = (fields) => ({ ruling: 'allow', ...fields });
const error = (path, words) => [{ path, message: expect.stringContaining(words) }];
const inRule = (index, ...rest) => ['interactive', 'rules', index, ...rest];

it('refuses a rule that repeats another, whatever its ruling', () => {
  const rules = [allow({ tool: 'a' }), allow({ tool: 'a', when: 'true' }), { tool: 'a', ruling: 'deny' }];
  expect(check(rules)).toEqual(error(inRule(2), 'repeats rule 1'));
});

it.each([
  [{}, [], 'nothing to match on'],
  [{ boundary: 'mcp', tool: 'list' }, ['tool'], 'without a server'],
  [{ tool: 'Bash\u200b' }, ['tool'], 'invisible character'],
  [{ tool: 'Edit|Write' }, ['tool'], 'not a list'],
  [{ tool: 'Bash(npm install:*)' }, ['tool'], 'a name alone'],
  [{ tool: 'mcp__github__merge' }, ['tool'], 'names an MCP tool'],
  [{ tool: 'a', ruling: 'deny', approvers: ['ops'] }, ['approvers'], 'has no effect'],
])('refuses the rule %j', (rule, path, words) =>
  expect(check([allow(rule)])).toEqual(error(inRule(0, ...path), words)),
);

it.each([
  ['args.a >', 'not valid CEL'],
  ["tool = 'a'", 'compare with =='],
  ['args.a and args.b', 'write &&'],
  ['tool == ‘a’', 'curly quotes'],
  ['arg.a > 1', 'unknown variable arg'],
  ['constructor == 1', 'unknown variable constructor'],
  ['args.all(x, true) && x', 'unknown variable x'],
  ["tool.startswith('a')", 'unknown function startswith'],
  ["startsWith(tool, 'a')", 'string.startsWith(string)'],
  ["risk.levl == 'danger'", 'has only level, families'],
  ["risk == 'danger'", 'such as risk.level'],
  ["risk.level == 'readonly'", 'read_only'],
  ["risk.level in ['danger', 'Other']", 'read_only'],
  ["task.mode == 'accept-edits'", "accept_edits, ask_edits, ''"],
  ["'public-share' in boundaries", 'public_share'],
  ["'Financial' in impacts", 'financial'],
  ["'deploys' in risk.families", 'deploy'],
  ["impacts == 'legal'", "write 'VALUE' in impacts"],
  ["tool.matches('(?=a)')", 'not valid RE2'],
  ['tool.matches(args.pattern)', 'quoted text'],
  ['"args.a > 1"', 'extra quotes'],
])('refuses the condition %s', (when, words) =>
  expect(check([allow({ when })])).toEqual(error(inRule(0, 'when'), words)),
);

it('takes the values that a variable can have', () => {
  const when =
    "'legal' in impacts && task.mode in ['', 'ask_edits'] && tool in ['a'] && args.b in boundaries";
  expect(check([allow({ when })])).toEqual([]);
});

describe('with a tool list', () => {
  const tools = ['Read', 'wiki/list'];

  it('takes rules that can match a listed tool or a workflow', () => {
    const rules = [
      { tool: 'Re*' },
      { server: 'wiki' },
      { server: '*', tool: 'list' },
      { tool: 'release/*' },
      { boundary: 'network' },
    ];
    expect(check(rules.map(allow), { tools })).toEqual([]);
  });

  it.each([
    [{ tool: 'Write' }, 'tool', 'tool list'],
    [{ tool: 'list' }, 'tool', 'tool list'],
    [{ server: 'tracker' }, 'server', 'tool list'],
    [{ tool: 'wiki/list' }, 'tool', 'names an MCP tool'],
  ])('refuses %j', (rule, field, words) =>
    expect(check([allow(rule)], { tools })).toEqual(error(inRule(0, field), words)),
  );

  it('refuses a wildcard in it', () =>
    expect(check([], { tools: ['wiki/*'] })).toEqual(error(['tools', 0], 'wildcard')));
});

it.each(['holdpoint', 'uninspectable'])('does not let %s be switched off', (family) => {
  expect(check([], { ignoreDanger: ['deploy', family] })).toEqual(
    error(['ignoreDanger', 1], 'cannot be switched off'),
  );
});

it('finds every name, in both policies', () => {
  const rule = allow({ tool: 'a', approvers: ['ops'], escalate: { afterSeconds: 5, to: ['leads'] } });
  expect(namesIn(policy('manual', [rule]))).toEqual(
    ['interactive', 'unattended'].flatMap((part) => [
      { name: 'ops', path: [part, 'rules', 0, 'approvers', 0] },
      { name: 'leads', path: [part, 'rules', 0, 'escalate', 'to', 0] },
    ]),
  );
});
