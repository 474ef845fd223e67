import { buffer } from 'node:stream/consumers';
import { isConsistent, isIncluded, leafOf, readNotes } from '@holdpoint/audit';
import { Holdpoint } from '@holdpoint/client';
import { AuditState } from '@holdpoint/contracts';
import { eventually, freePort, startStack } from '@holdpoint/testing';
import { fakeTelegram } from '@holdpoint/testing/telegram';
import { bash, request } from '../api.fixture';
import { Scrape } from '../metrics/prometheus.fixture';
import { logOf, sql } from '../servers.fixture';
import { Auditor } from './auditor.fixture';

jest.setTimeout(120_000);

const ESCAPE = '\x1b[2J';
const DEPLOY = bash(`./deploy --note "naïve ${ESCAPE}"`);
let stack, auditor, admin, telegram, channel, metricsPort, deploy;

beforeAll(async () => {
  metricsPort = await freePort();
  telegram = await fakeTelegram();
  channel = telegram.addChannel();
  stack = await startStack({
    env: {
      ...telegram.env,
      HOLDPOINT_CHECKPOINT_CHAT: `telegram:${channel}`,
      HOLDPOINT_CHECKPOINT_EVERY_SECONDS: '2',
      HOLDPOINT_COMPARE_EVERY_SECONDS: '1',
      HOLDPOINT_METRICS_PORT: `${metricsPort}`,
    },
  });
  auditor = new Auditor(stack);
  ({ admin } = auditor);
  await auditor.signed();
  auditor.write('key', (await auditor.run('audit', 'key')).stdout);
  auditor.write('kept', (await auditor.run('audit', 'checkpoint')).stdout);
  deploy = await auditor.gate(DEPLOY, 'approve', {
    labels: { env: 'production' },
    intent: '=HYPERLINK("x");@SUM(1)',
  });
});
afterAll(async () => {
  await stack?.stop();
  await telegram?.stop();
});

describe('an auditor', () => {
  test.concurrent(
    'exports a busy log, verifies it offline, and is told what was done to a copy',
    async () => {
      let isExporting = true;
      const { token } = await admin.addAgent({ name: 'busy' });
      const traffic = (async () => {
        while (isExporting) await new Holdpoint({ url: stack.url, token }).openGate(request());
      })();
      const { events } = await auditor.json('audit', 'export', 'log').finally(() => (isExporting = false));
      await traffic;
      const lines = (await logOf(stack)).slice(0, events);
      expect(auditor.read('log')).toBe(`${lines.join('\n')}\n`);

      const verify = (file) =>
        auditor.offline(
          'audit',
          'verify',
          file,
          '--key',
          'key',
          '--checkpoint',
          'log.checkpoint',
          '--against',
          'kept',
        );
      auditor.write('windows', `\uFEFF${lines.join('\r\n')}`);
      auditor.write('short', lines.toSpliced(6, 1).join('\n'));
      const [whole, short] = await Promise.all([verify('windows'), verify('short')]);
      expect(whole).toMatchObject({
        status: 0,
        stdout: expect.stringContaining(`Verified ${events} events`),
      });
      expect(whole.stdout).not.toContain('Not checked');
      expect(short).toMatchObject({ status: 65, stdout: 'NOT VERIFIED\n  Position 7 was removed.\n' });
    },
  );

  test.concurrent('is not told that checkpoints from the operator are ones that they kept', async () => {
    const { events } = await auditor.json('audit', 'export', 'handed');
    auditor.write('handed.checkpoint', auditor.read('handed.checkpoint') + auditor.read('kept'));
    auditor.write(
      'handed',
      `${auditor.read('handed')}${auditor
        .read('handed')
        .split('\n')[0]
        .replace('"position":"1"', `"position":"${events + 1}"`)}`,
    );
    const { stdout } = await auditor.offline('audit', 'verify', 'handed', '--key', 'key');
    expect(stdout).toMatch(/History +not checked/);
    expect(stdout).toContain('Verified the first');
  });

  test.concurrent('gets a CSV of what touched production, in which nothing is a formula', async () => {
    await auditor.run('audit', 'export', 'q.csv', '--label', 'env=production', '--since', '1h');
    const [header, row, ...rest] = auditor.read('q.csv').split('\r\n');
    expect([header.slice(0, 4), rest]).toEqual(['\uFEFFid,', ['']]);
    expect(row).toContain(`"${deploy.id}"`);
    expect(row).toContain('"claimed","approve","admin","person"');
    expect(row).toContain(`"'=HYPERLINK(""x"");'@SUM(1)"`);
    expect(row).not.toContain(ESCAPE);
  });

  test.concurrent('proves one approval with a receipt that shows no other gate', async () => {
    await auditor.run('audit', 'receipt', deploy.id.slice(0, 6), 'receipt');
    const { status, stdout } = await auditor.offline(
      'audit',
      'verify',
      'receipt',
      '--key',
      auditor.read('key').trim(),
    );
    expect(status).toBe(0);
    expect(stdout).toContain('approved by admin via api');
    expect(stdout).toContain('naïve ⟨ESC⟩[2J');
    expect(JSON.parse(auditor.read('receipt')).events.map(({ line }) => JSON.parse(line).subject)).toEqual(
      Array(3).fill(deploy.id),
    );
  });

  test.concurrent("replays a past moment, and one gate's story", async () => {
    const [then, story] = await Promise.all([
      auditor.json('audit', 'replay', '--until', deploy.requestedAt),
      auditor.run('audit', 'replay', deploy.id.slice(0, 6)),
    ]);
    expect(then).toMatchObject({
      ended: {},
      openGates: [{ id: deploy.id, status: 'pending' }],
      people: [{ name: 'admin' }],
    });
    expect(story.stdout).toMatch(/asked by agent default.*approved by admin via api.*claimed by its runner/s);
    expect(story.stdout).not.toContain(ESCAPE);
  });

  test.concurrent('checks proofs from the API, which others may not read', async () => {
    const [older, newer] = [readNotes(auditor.read('kept'))[0], readNotes(await admin.getCheckpoint())[0]];
    const hashes = ({ proof }) => proof.map((hash) => Buffer.from(hash, 'base64'));
    const line = String(await buffer(admin.exportLog({ after: 2, until: 3 }))).trim();
    expect(
      isIncluded(
        2,
        leafOf(line),
        newer,
        hashes(await admin.getInclusionProof({ position: 3, size: newer.size })),
      ),
    ).toBe(true);
    expect(
      isConsistent(
        older,
        newer,
        hashes(await admin.getConsistencyProof({ from: older.size, to: newer.size })),
      ),
    ).toBe(true);

    const stranger = new Holdpoint({
      url: stack.url,
      token: (await admin.addAgent({ name: 'other' })).token,
    });
    await expect(stranger.getAuditState()).rejects.toMatchObject({ code: 'forbidden' });
    await expect(stranger.getReceipt(deploy.id)).rejects.toMatchObject({ code: 'not_found' });
  });

  test.concurrent('can copy a checkpoint back out of the chat', async () => {
    const message = await eventually(() => telegram.messages(channel)[0].text);
    const copied = message.slice(message.indexOf('holdpoint/default/'));
    expect(readNotes(copied)[0].signatures[0].bytes).toHaveLength(64);
    expect(telegram.violations).toEqual([]);
  });
});

test('suggest offers a rule only for a harmless habit, and simulate shows what a draft would have done', async () => {
  const secret = bash('API_TOKEN=Zk9Qw3Lm8Rt5Yx2Vb7Nc ./sync');
  const twice = [
    bash('npm test'),
    bash('npm install left-pad'),
    bash('git push --force'),
    { kind: 'tool', name: '*', args: {} },
  ];
  await Promise.all([...twice, ...twice, secret].map((ask) => auditor.gate(ask)));
  const rejected = await auditor.gate(bash('npm install left-pad'), 'reject');
  auditor.write('draft', 'interactive:\n  default: allow\n');

  const [suggested, simulated] = await Promise.all([
    auditor.json('policy', 'suggest', '--at-least', '2'),
    auditor.json(
      'policy',
      'simulate',
      'draft',
      '--since',
      new Date(Date.parse(deploy.requestedAt) + 1).toISOString(),
    ),
  ]);
  expect(suggested).toMatchObject({
    pings: 11,
    suggestions: [
      { rule: { when: expect.stringContaining('effect.kind == "check"'), ruling: 'allow' }, share: 2 / 11 },
    ],
  });
  expect(simulated).toMatchObject({
    calls: 10,
    changed: 8,
    masked: 1,
    rejectedButAllowed: 1,
    wouldBe: { allow: 8, manual: 2 },
  });
  expect(simulated.changes[0].id).toBe(rejected.id);
  expect(simulated.changes.filter(({ masked }) => masked)).toHaveLength(1);
});

test('a row that a superuser changes raises the alert in the state, the log and a metric', async () => {
  await auditor.signed();
  await sql(
    stack,
    `ALTER TABLE gate.events DISABLE TRIGGER ALL;
     UPDATE gate.events SET body = replace(body, 'admin', 'maria') WHERE position = 2`,
  );
  await eventually(async () => {
    expect(AuditState.parse(await admin.getAuditState()).alerts).toMatchObject([
      { kind: 'changed', position: 2 },
    ]);
    expect(stack.server.output).toMatch(/"level":"error".*"position":2.*Audit alert/);
    expect((await Scrape.of(metricsPort)).sum('holdpoint_audit_alerts')).toBe(1);
  });
  expect(await auditor.run('audit', 'status')).toMatchObject({
    status: 65,
    stdout: expect.stringContaining('position 2'),
  });
});
