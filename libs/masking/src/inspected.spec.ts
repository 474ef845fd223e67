import { GateRequest, LIMITS } from '@holdpoint/contracts';
import { maskInspected, maskReply } from './index';

const SECRET = 'Zq8xK2vB7nTw4RdY';
const [TOKEN, OTHER] = ['aaaa', 'bbbb'].map((start) => `ghp_${start}${SECRET}${SECRET}`);
const NOTHING = { readOnly: false, findings: [], boundaries: [], shell: null };
const bash = (command) => ({ kind: 'tool', name: 'Bash', args: { command } });
const request = (fields) => ({ task: { key: 'task' }, callId: 'call', ask: bash('ls'), ...fields });
const masked = (fields, patterns = []) => maskInspected(request(fields), NOTHING, patterns).request;

describe('a request', () => {
  test.each([
    { kind: 'tool', name: TOKEN, server: TOKEN, args: { [TOKEN]: [TOKEN] }, context: { cwd: TOKEN } },
    {
      kind: 'question',
      questions: [TOKEN, OTHER].map((id) => ({
        id,
        text: TOKEN,
        options: [{ label: TOKEN, description: TOKEN }],
      })),
    },
    {
      kind: 'visual',
      captures: [{ label: TOKEN, before: TOKEN, after: TOKEN }],
      judge: { verdict: 'pass', reasons: [TOKEN] },
    },
    { kind: 'model_change', from: TOKEN, to: TOKEN, reason: TOKEN },
    { kind: 'plan', text: TOKEN },
    { kind: 'workflow', workflow: TOKEN, step: TOKEN, data: TOKEN },
  ])('for a $kind has every text masked and stays valid', (ask) => {
    const result = masked({
      task: { key: TOKEN, title: TOKEN, owner: TOKEN },
      callId: TOKEN,
      ask,
      turn: TOKEN,
      intent: TOKEN,
      labels: { [TOKEN]: TOKEN, [OTHER]: 'b', password: SECRET },
      userRequest: TOKEN,
      impacts: ['credentials'],
      delegation: { fromAgent: TOKEN, fromTask: TOKEN, team: TOKEN },
      safetyHold: { reason: TOKEN, enforcement: 'paused' },
    });
    expect(JSON.stringify(result)).not.toContain(SECRET);
    expect(GateRequest.parse(result)).toEqual(result);
    expect(Object.keys(result.labels)).toEqual(['masked.github-token', 'masked.github-token.2', 'password']);
  });

  test('keeps identifiers that only resemble secrets', () => {
    const fields = {
      task: { key: SECRET, owner: `token=${SECRET}` },
      callId: `sk-${SECRET}${SECRET}`,
      labels: { thread_key: SECRET },
    };
    expect(masked(fields)).toEqual(request(fields));
  });

  test("has a workspace's pattern applied to identifiers", () => {
    expect(masked({ turn: 'EMP-12' }, [{ name: 'staff', pattern: 'EMP-\\d+' }]).turn).toBe('[masked:staff]');
  });

  test('gets short masks where named ones would pass the limit of a field', () => {
    const title = `${'pwd=a1b2 '.repeat(110)}the end`;
    expect(title.length).toBeLessThanOrEqual(LIMITS.titleLength);
    expect(masked({ task: { key: 'task', title } }).task.title).toBe(title.replaceAll('a1b2', '***'));
  });
});

describe('what risk quotes from the call', () => {
  function quoted(command, excerpt, scope = null) {
    const found = {
      ...NOTHING,
      findings: [{ family: 'deletion', reason: 'Deletes.', excerpt }],
      shell: { scope },
    };
    const { findings, shell } = maskInspected(request({ ask: bash(command) }), found, []).inspection;
    return { excerpt: findings[0].excerpt, scope: shell.scope };
  }

  test('is masked', () => {
    expect(quoted(`cd a; mysql -p${SECRET} shop`, `mysql -p${SECRET} shop`).excerpt).toBe(
      'mysql -p[masked:password] shop',
    );
  });

  test('is cut only after masking', () => {
    const command = `rm ${'a '.repeat(135)}${TOKEN} ${'b '.repeat(50)}`;
    expect(quoted(command, command).excerpt).toMatch(/^rm [a ]{270}\[masked:github-token\] [b ]{5}…$/);
  });

  test('is dropped where only the rest of the call marks it as secret', () => {
    const command = `echo ${SECRET} | docker login --password-stdin`;
    expect(quoted(command, `echo ${SECRET}`, `echo ${SECRET}`)).toEqual({ excerpt: null, scope: null });
  });

  test('keeps a scope only if masking leaves it alone', () => {
    expect(quoted('npm  test', null, 'npm test').scope).toBe('npm test');
    expect(quoted(`login ${TOKEN}`, null, `login ${TOKEN}`).scope).toBeNull();
  });
});

describe('a reply', () => {
  test('has a secret answer masked, and says so', () => {
    expect(
      maskReply({ note: `use ${TOKEN}`, answers: { password: ['swordfish'], api_key: [SECRET] } }, []),
    ).toEqual({
      value: {
        note: 'use [masked:github-token]',
        answers: { password: ['[masked:password]'], api_key: ['[masked:api-key]'] },
      },
      masked: true,
    });
  });

  test('keeps option labels and identifiers', () => {
    const value = {
      answers: { password: ['Yes', 'no', 'Use the old one', 'Rotate (recommended)'], auth: ['OAuth2'] },
      onBehalfOf: { id: SECRET, name: 'key-holder' },
    };
    expect(maskReply(value, [])).toEqual({ value, masked: false });
  });
});

describe('effects', () => {
  const effect = (target) => ({ kind: 'run', place: '', target, detail: '', grantable: 'project' });
  const stored = (command, target) =>
    maskInspected(request({ ask: bash(command) }), { ...NOTHING, effects: [effect(target)] }, []).inspection
      .effects[0];

  test('lose a target that holds a secret, and with it any grant', () => {
    const hidden = { target: '[masked:name]', grantable: 'never' };
    expect(stored(`curl ${TOKEN}.example.com`, `${TOKEN.toLowerCase()}.example.com`)).toMatchObject(hidden);
    expect(stored(`PASSWORD=${SECRET}; cat /srv/$PASSWORD/a`, `/srv/${SECRET}`)).toMatchObject(hidden);
  });

  test('keep a target that only stands beside one', () => {
    expect(stored(`curl -u a:${SECRET} example.com`, 'example.com')).toEqual(effect('example.com'));
  });
});

test('an attachment is masked, and its digest is not kept', () => {
  const attachments = [{ path: 'job.sh', digest: 'ab'.repeat(32), content: `login ${TOKEN}` }];
  const result = masked({ ask: { ...bash('sh job.sh'), attachments } });
  expect(result.ask.attachments).toEqual([
    { path: 'job.sh', digest: '[masked:digest]', content: 'login [masked:github-token]' },
  ]);
  expect(GateRequest.parse(result)).toEqual(result);
});

test('a card number is masked, and a number that only resembles one is not', () => {
  const shown = (intent) => masked({ intent }).intent;
  for (const card of ['4242424242424242', '5555 5555 5555 4444', '3782-822463-10005'])
    expect(shown(`Charge ${card}.`)).toBe('Charge [masked:card-number].');
  for (const text of ['4242424242424241', '1767052800000000', 'runs/4242424242424242', '0.4242424242424242'])
    expect(shown(text)).toBe(text);
});
