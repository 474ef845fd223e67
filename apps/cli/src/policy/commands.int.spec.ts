import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Holdpoint } from '@holdpoint/client';
import { cleanEnvironment, HOLDPOINT_BIN, startStack, tempFolder } from '@holdpoint/testing';

let stack, admin, folder;

beforeAll(async () => {
  [stack, folder] = [await startStack(), tempFolder()];
  admin = new Holdpoint({ url: stack.url, token: stack.adminToken });
});
afterAll(() => stack.stop());

function policy(...args) {
  const env = { ...cleanEnvironment(), HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: stack.adminToken };
  return new Promise((resolve) =>
    execFile(process.execPath, [HOLDPOINT_BIN, 'policy', ...args], { env, cwd: folder }, (error, out, err) =>
      resolve({ status: error?.code ?? 0, out, err }),
    ),
  );
}

function file(text) {
  writeFileSync(join(folder, 'p.yaml'), text);
  return 'p.yaml';
}
const withRule = (rule) => file(`interactive:\n  default: manual\n  rules:\n    - ${rule}\n`);

it('takes back what it prints, shows each change, and restores an old version', async () => {
  await admin.addAgent({ name: 'coder', preset: 'coding' });
  const coder = ['--agent', 'coder'];
  const { out: first } = await policy('get', ...coder);
  expect((await policy('apply', file(first), ...coder)).out).toContain('Nothing to change');

  const edited = file(first.replace('default: manual', 'default: Deny'));
  expect((await policy('apply', edited, '--dry-run', ...coder)).out).toMatch(
    /\+ +default: deny[^]*Not saved/,
  );
  expect((await policy('apply', edited, ...coder)).out).toMatch(
    /- +default: manual\n\+ +default: deny[^]*Saved version 2/,
  );
  expect((await policy('get', '--version', '1', ...coder)).out).toBe(first);

  expect((await policy('restore', '1', ...coder)).out).toContain('Saved version 3, a copy of version 1');
  expect((await admin.getPolicy('coder')).interactive.default).toBe('manual');
  expect((await policy('history', ...coder)).out).toMatch(
    /\n3 .*restored version 1\n2 .*interactive\n1 .*first version\n$/,
  );
});

it('says which saved parts a file leaves in force', async () => {
  await admin.addAgent({ name: 'kept' });
  await admin.savePolicy('kept', { unattended: { default: 'allow', rules: [] } });
  const args = ['apply', withRule('{ tool: a, ruling: deny }'), '--agent', 'kept'];
  for (const more of [['--dry-run'], [], []]) {
    expect((await policy(...args, ...more)).out).toMatch(
      /Still in force, because the file leaves it out: unattended\n +unattended:\n +default: allow/,
    );
  }
  expect(JSON.parse((await policy(...args, '--json')).out).kept).toEqual(['unattended']);
});

it('keeps comments, and prints no text that says other than the policy or hides something', async () => {
  await admin.addAgent({ name: 'noted' });
  const noted = ['--agent', 'noted'];
  await policy('apply', withRule('{ tool: a, ruling: deny } # since the outage'), ...noted);
  const { out } = await policy('get', ...noted);
  expect(out).toMatch(/deny } # since the outage\n[^]*ignoreDanger: \[\]/);
  await policy('apply', file(out.replace('tool: a', 'tool: b')), ...noted);
  expect((await policy('get', ...noted)).out).toBe(
    out.replace('tool: a', 'tool: b').replace('Version 2', 'Version 3'),
  );

  for (const source of ['claimWithinSeconds: 7 # typed', 'claimWithinSeconds: 60 # typed \u202e', 'typed']) {
    await admin.savePolicy('noted', { claimWithinSeconds: 60, source });
    expect((await policy('get', ...noted)).out).toMatch(/^(?![^]*typed)[^]*claimWithinSeconds: 60\n/);
  }
});

it.each(['apply', 'apply --dry-run', 'test --tool a --file'])(
  '%s names the line of a fault that only the server can find',
  async (words) => {
    const { status, err } = await policy(
      ...words.split(' '),
      withRule('{ tool: a, ruling: manual, approvers: [nobody] }'),
    );
    expect([status, err]).toEqual([
      65,
      expect.stringContaining('p.yaml:4:46: interactive.rules[0].approvers[0]'),
    ]);
  },
);

it('explains the ruling on a call under a draft, and saves nothing', async () => {
  const shell = ['test', '--file', withRule('{ boundary: command, ruling: allow }')];
  expect((await policy(...shell, '--', 'echo', 'a; git push -f')).out).toMatch(
    /Ruling +allow[^]*from p.yaml/,
  );
  expect((await policy(...shell, '--', 'git', 'push', '-f')).out).toMatch(
    /Ruling +manual[^]*Risk +danger[^]*1 matched/,
  );
  expect((await policy(...shell, '--unattended', '--', 'ls')).out).toMatch(/Ruling +deny[^]*unattended/);

  const draft = withRule(`{ server: pay, when: "args.amount < 9 && labels.env == 'dev'", ruling: allow }`);
  const call = ['--server', 'pay', '--tool', 'refund', '--args', '{"amount": 5}', '--label', 'env=dev'];
  const { out } = await policy('test', '--json', '--file', draft, ...call);
  expect(JSON.parse(out).ruling).toMatchObject({ outcome: 'allow', rule: 1 });
  expect((await admin.getPolicy('default')).version).toBe(1);
});

it('shows the effects of a call, judged from the folders that it is given', async () => {
  const test = async (...more) =>
    (await policy('test', '--cwd', '/srv/app/web', ...more, '--', 'touch ../a')).out;
  expect(await test('--root', '/srv/app')).toMatch(
    /Effects +writes in this project \(kind: write, place: project\)/,
  );
  expect(await test()).toMatch(/Not covered writes anywhere in \/srv\/app/);
});

it('pins a task to a version, and lets it go', async () => {
  const { id } = await new Holdpoint({ url: stack.url, token: stack.agentToken }).startTask({ key: 'run-1' });
  await policy('pin', 'run-1', '1');
  expect((await admin.getTask(id)).pinnedPolicyVersion).toBe(1);
  await policy('unpin', id.slice(0, 8));
  expect((await admin.getTask(id)).pinnedPolicyVersion).toBeNull();
});

it.each([
  [['apply', 'p.yaml', '--agent', 'a', '--agent', 'b'], 64, '--agent is given twice'],
  [['test'], 64, 'Give a command'],
  [['test', '--tool', 'a', '--args', '[]'], 64, 'must be a JSON object'],
  [['check', 'missing.yaml'], 66, 'does not exist'],
])('refuses %j', async (args, status, words) => {
  expect(await policy(...args)).toMatchObject({ status, err: expect.stringContaining(words) });
});
