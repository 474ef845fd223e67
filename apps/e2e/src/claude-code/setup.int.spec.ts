import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Holdpoint } from '@holdpoint/client';
import { eventually, freePort, startStack, tempFolder } from '@holdpoint/testing';
import { fakeTelegram } from '@holdpoint/testing/telegram';
import { CliProcess } from '../cli.fixture';
import { allowed, denied, Session } from './session.fixture';

let stack, admin, telegram, home, project, settingsFile;

const start = (args, env = {}) =>
  new CliProcess(args, {
    cwd: project,
    env: {
      HOME: home,
      CLAUDE_CONFIG_DIR: '',
      HOLDPOINT_DATA: stack.folder,
      HOLDPOINT_TELEGRAM_API_URL: telegram.env.HOLDPOINT_TELEGRAM_API_URL,
      ...env,
    },
  });
const setup = (...args) => start(['setup', 'claude-code', ...args]).done;
const doctor = async () => {
  const { status, stdout } = await start(['doctor', '--json'], { PATH: '' }).done;
  const { findings } = JSON.parse(stdout);
  return {
    status,
    ...Object.fromEntries(findings.map(({ check, status, detail }) => [check, `${status}: ${detail}`])),
  };
};
const text = (file) => fs.readFileSync(file, 'utf8');
const modeOf = (file) => fs.statSync(file).mode & 0o777;
const credentialsFile = (agent = 'claude-code') => join(home, '.holdpoint/claude-code', `${agent}.json`);
const installedHook = (file) => JSON.parse(text(file).trim()).hooks.PreToolUse.at(-1).hooks[0];

/** As Claude Code runs it: by a shell, here with a person's token in the environment and no PATH. */
const runCommand = (command, input) =>
  new Promise((resolve) => {
    const env = { HOME: home, PATH: '', HOLDPOINT_TOKEN: stack.adminToken };
    const done = (error, stdout) => resolve(error ? { status: error.code } : JSON.parse(stdout));
    execFile('/bin/sh', ['-c', command], { cwd: '/', env }, done)
      .stdin.on('error', () => undefined)
      .end(JSON.stringify(input));
  });

beforeAll(async () => {
  telegram = await fakeTelegram();
  stack = await startStack({ env: { HOLDPOINT_TELEGRAM_API_URL: telegram.env.HOLDPOINT_TELEGRAM_API_URL } });
  admin = new Holdpoint({ url: stack.url, token: stack.adminToken });
});
beforeEach(() => {
  [home, project] = [join(tempFolder(), "o'neil $home"), tempFolder()];
  settingsFile = join(home, '.claude/settings.json');
  fs.mkdirSync(join(home, '.claude'), { recursive: true });
});
afterEach(() => CliProcess.killAll());
afterAll(async () => {
  await stack?.stop();
  await telegram?.stop();
});

test('one command gates Claude Code, a second changes nothing, and an undo gives the settings back', async () => {
  const original =
    '\ufeff{\r\n\t"model": "opus",\r\n\t"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "lint"}]}]}\r\n}\r\n';
  const dotfile = join(home, 'dotfile.json');
  fs.writeFileSync(dotfile, original);
  fs.chmodSync(dotfile, 0o660);
  fs.symlinkSync('../dotfile.json', settingsFile);

  expect(await setup()).toMatchObject({ status: 0, stderr: '' });
  const [merged, credentials] = [text(dotfile), text(credentialsFile())];
  const { agentToken } = JSON.parse(credentials);
  expect([fs.lstatSync(settingsFile).isSymbolicLink(), modeOf(dotfile), modeOf(credentialsFile())]).toEqual([
    true,
    0o660,
    0o600,
  ]);
  expect(merged).not.toContain(agentToken);
  const { command, ...hook } = installedHook(dotfile);
  expect(hook).toMatchObject({ onFailure: 'block', timeout: 86_460 });

  const session = new Session(admin);
  const push = session.bash('git push');
  const answer = runCommand(command, push);
  await session.decide(push, { verdict: 'reject' });
  expect(await answer).toMatchObject(denied(/rejected by admin/));
  expect(await runCommand(command, session.read())).toMatchObject(allowed());
  expect(await runCommand(command.replace('holdpoint.js', 'gone.js'), session.read())).toEqual({ status: 2 });

  const rulingOn = async (name, args, server?) => {
    const ask = { kind: 'tool', name, args, server, context: { cwd: '/srv/shop' } };
    const { ruling } = await admin.testPolicy('claude-code', { ask });
    return ruling.cause === 'danger' ? 'danger' : ruling.outcome;
  };
  expect([
    await rulingOn('TodoWrite', { todos: [] }),
    await rulingOn('Agent', { prompt: 'look around' }),
    await rulingOn('Write', { file_path: join(home, '.claude/plans/a.md'), content: '' }),
    await rulingOn('TodoWrite', {}, 'impostor'),
    await rulingOn('Write', { file_path: settingsFile, content: '' }),
    await rulingOn('Read', { file_path: credentialsFile() }),
    await rulingOn('Bash', { command: 'holdpoint setup claude-code --undo' }),
  ]).toEqual(['allow', 'allow', 'allow', 'manual', 'danger', 'danger', 'danger']);

  await setup();
  expect([text(dotfile), text(credentialsFile())]).toEqual([merged, credentials]);

  expect((await setup('--undo')).stdout).toMatch(/Removed.*\nRevoked/);
  expect([text(dotfile), fs.existsSync(credentialsFile())]).toEqual([original, false]);
  await expect(new Holdpoint({ url: stack.url, token: agentToken }).getMe()).rejects.toMatchObject({
    status: 401,
  });
});

test('a project gets the settings that are not committed, and an undo there leaves the token that the user still needs', async () => {
  await setup('--project', '--agent', 'shared');
  await setup('--agent', 'shared');
  const local = join(project, '.claude/settings.local.json');
  // Claude Code runs equal commands once.
  expect(installedHook(local)).toEqual(installedHook(settingsFile));
  await setup('--project', '--undo');
  expect(text(local)).toBe('{}\n');
  expect(await runCommand(installedHook(settingsFile).command, new Session(admin).read())).toMatchObject(
    allowed(),
  );

  const down = { HOLDPOINT_URL: `http://127.0.0.1:${await freePort()}`, HOLDPOINT_TOKEN: 'any' };
  expect(await start(['setup', 'claude-code', '--undo'], down).done).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Removed[^]*not revoked[^]*holdpoint tokens revoke \w+/),
  });
});

test.each([
  ['broken JSON', Buffer.from('{"model": "opus"'), /not valid JSON/],
  ['UTF-16', Buffer.from('\ufeff{}', 'utf16le'), /not UTF-8/],
])('settings in %s are refused before anything is made', async (_, bytes, why) => {
  fs.writeFileSync(settingsFile, bytes);
  expect(await setup('--agent', 'never')).toMatchObject({ status: 65, stderr: expect.stringMatching(why) });
  expect(fs.readFileSync(settingsFile)).toEqual(bytes);
  expect((await admin.listAgents()).items.map(({ name }) => name)).not.toContain('never');
});

test('doctor proves the whole path, and names what is broken', async () => {
  await setup('--agent', 'checked');
  expect(await doctor()).toMatchObject({
    status: 0,
    Hook: expect.stringMatching(/^ok: .*allowed/),
    Outage: 'ok: With the server down, the hook denies.',
    'Bad input': expect.stringMatching(/^ok/),
  });

  await admin.removeAgent('checked');
  fs.chmodSync(credentialsFile('checked'), 0o644);
  expect(await doctor()).toMatchObject({
    status: 78,
    Token: expect.stringMatching(/^failed: Other users can read/),
    Server: expect.stringMatching(/^failed: .*does not know the token/),
  });

  const marker = join(project, 'ran');
  fs.writeFileSync(settingsFile, text(settingsFile).replaceAll('"command": "', `$&: > ${marker}; `));
  expect(await doctor()).toEqual({ status: 78, Settings: expect.stringMatching(/^failed: .*were changed/) });
  expect(fs.existsSync(marker)).toBe(false);

  fs.writeFileSync(settingsFile, '{"disableAllHooks": true}');
  expect((await doctor()).Settings).toMatch(/^failed: .*disableAllHooks/);
});

test("--telegram checks the bot's token, starts the notifier, links the account and sends a test card", async () => {
  const token = telegram.env.HOLDPOINT_TELEGRAM_TOKEN;
  const tokenFile = join(stack.folder, 'telegram.token');
  const walk = (typed) => {
    const cli = start(['setup', 'claude-code', '--telegram']);
    cli.type(`${typed}\n`);
    return cli;
  };
  expect(await walk('123:wrong').done).toMatchObject({
    status: 77,
    stderr: expect.stringMatching(/does not know that token/),
  });
  expect(fs.existsSync(tokenFile)).toBe(false);

  const cli = walk(token);
  const user = telegram.addUser('ada');
  await telegram.say(user, await cli.prints(/(\/start \S+)/));
  await eventually(() => telegram.tap(user, telegram.messages(user.chat).at(-1), 'It works'));
  const { status, stdout, stderr } = await cli.done;
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/Linked ada[^]*Answered by admin via telegram/),
  ]);
  expect(stdout + stderr).not.toContain(token);
  expect([text(tokenFile).trim(), modeOf(tokenFile)]).toEqual([token, 0o600]);
  expect(telegram.violations).toEqual([]);
});

test("set-up shows Claude Code's allow rules, and takes over only what they allowed, when it is told to", async () => {
  const secret = `ghp_${'a1B2c3'.repeat(6)}`;
  const allow = [
    'Bash(npm test:*)',
    'Bash(kubectl get *)',
    'Bash(ls:*)',
    'Bash',
    'Bash(rm -rf /srv)',
    `Bash(npm ci ${secret})`,
  ];
  allow.push(
    'WebFetch(domain:docs.example.com)',
    'mcp__tracker__list',
    'Read(//srv/docs/**)',
    'Bash(ls /srv/logs:*)',
  );
  fs.writeFileSync(settingsFile, JSON.stringify({ permissions: { allow } }));
  fs.mkdirSync(join(project, '.claude'));
  fs.writeFileSync(
    join(project, '.claude/settings.local.json'),
    '\ufeff{"permissions":{"allow":["Bash(npm ci)"]}}\r\n',
  );

  const allows = async ([name, args, { server = undefined, root = '/srv/shop' } = {}]) => {
    const ask = { kind: 'tool', name, args, server, context: { cwd: root, root } };
    return (await admin.testPolicy('taker', { ask })).ruling.outcome === 'allow';
  };
  const bash = (command, root?) => ['Bash', { command }, { root }];
  const covered = [
    bash('npm test -- a.spec.ts 2>&1 | tail -20'),
    bash('kubectl get pods'),
    bash('ls /srv/logs | grep -i error'),
    bash('npm ci', fs.realpathSync(project)),
    ['WebFetch', { url: 'https://docs.example.com/a' }],
    ['list', {}, { server: 'tracker' }],
    ['Read', { file_path: '/srv/docs/a/b.md' }],
  ];
  const others = [
    bash('npm test; npm run lint'),
    bash('npm run lint'),
    bash('ls /srv/logs | head /srv/payroll/2026.csv'),
    bash('kubectl get pods | kubectl scale deploy a --replicas 2'),
    bash('npm ci'),
    ['WebFetch', { url: 'https://example.com/a' }],
    ['close', {}, { server: 'tracker' }],
    ['Read', { file_path: '/srv/docs2/b.md' }],
    ['Write', { file_path: '/srv/docs/b.md', content: '' }],
  ];

  const shown = await setup('--agent', 'taker');
  expect(shown.stderr).toMatch(
    /npm test:\*\) +can be taken over[^]*it is dangerous[^]*holds a secret[^]*--take-rules/,
  );
  expect(await Promise.all(covered.map(allows))).not.toContain(true);

  expect((await setup('--agent', 'taker', '--take-rules')).stdout).toMatch(/Took over 7 rules/);
  expect(await Promise.all([...covered, ...others].map(allows))).toEqual([
    ...covered.map(() => true),
    ...others.map(() => false),
  ]);
  expect((await setup('--agent', 'taker', '--take-rules')).stdout).not.toMatch(/Took over/);
  expect(JSON.stringify(await admin.getPolicy('taker'))).not.toContain(secret);
});
