import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { credentialsIn, eventually, HOLDPOINT_BIN } from '@holdpoint/testing';
import { Webhook } from 'standardwebhooks';
import { Admin, APPROVE, bash, claimOf, request } from '../api.fixture';
import { allowed, succeeded } from '../claude-code/session.fixture';
import { Receiver } from '../webhooks/receiver.fixture';
import { OldSite, PAGE, PIXEL, tool } from './old-site.fixture';
import { installRelease } from './release.fixture';
import { linesOf } from './stored-log.fixture';

const sites: Record<string, OldSite> = {};

beforeAll(async () => {
  const release = await installRelease();
  Object.assign(sites, { postgres: new OldSite(release, false), pglite: new OldSite(release, true) });
  // Both must have come to rest before a failure stops their servers.
  const upgrades = Object.values(sites).map((site) => site.upgrade());
  await Promise.allSettled(upgrades);
  await Promise.all(upgrades);
}, 400_000);
afterAll(async () => {
  await Promise.all(Object.values(sites).map(({ server }) => server?.stop()));
  Receiver.stopAll();
});

const refusalOf = (call) => call.then(() => 'none').catch(({ code }) => code);

describe.each(['postgres', 'pglite'])('a data folder that 0.1.0 made on %s', (engine) => {
  let site: OldSite;
  beforeAll(() => void (site = sites[engine]));

  async function expectOldAnswers() {
    const answers = await site.read(Object.keys(site.answers));
    const { tokens } = answers as Record<string, { body }>;
    tokens.body.items = tokens.body.items.filter(({ holder }) => holder.name !== 'late');
    expect(answers).toMatchObject(site.answers);
  }

  it('gives the answers that it gave then, also from tables that are made anew', async () => {
    expect(existsSync(join(site.folder, engine))).toBe(true);
    expect(Object.values(site.answers).filter(({ status }) => status !== 200)).toEqual([]);
    expect(site.answers['gates?agent=ci'].body.items).toHaveLength(10);
    await expectOldAnswers();
    await site.command('admin', 'rebuild');
    await expectOldAnswers();
  });

  it('keeps who may sign in, and who may not', async () => {
    const me = await fetch(`${site.server.url}/v1/me`, { headers: { ...PAGE, cookie: site.cookie } });
    expect(await me.json()).toMatchObject({ name: 'Ana' });
    expect(await site.ci.getMe()).toMatchObject({ name: 'ci' });
    await expect(site.revoked.getMe()).rejects.toMatchObject({ status: 401 });
  });

  it('meets the deadline that was set, posts what was owed with the old secret, and repeats nothing', async () => {
    const { receiver, webhook, calls } = site;
    const owed = [
      `holdpoint.gate.decided.v1 ${calls['rejected'].id}`,
      `holdpoint.gate.expired.v1 ${calls['due'].id}`,
    ];
    const heard = () => receiver.events.map(({ type, subject }) => `${type} ${subject}`).sort();
    await eventually(() => expect(heard()).toEqual(owed), { timeoutMs: 60_000 });
    for (const { path, body, headers } of receiver.requests) {
      expect(path).toBe('/secret-path');
      new Webhook(webhook.secret).verify(body, headers as Record<string, string>);
    }
  });

  it('lets each open call go on from where it was, once', async () => {
    const { admin, ana, ci, calls, spent } = site;
    expect(await ci.openGate(calls['pending'].request)).toMatchObject({ id: calls['pending'].id });
    await ana.decideGate(calls['pending'].id, APPROVE);
    expect(await admin.decideGate(calls['voted'].id, APPROVE)).toMatchObject({ status: 'approved' });
    for (const { id, request } of ['pending', 'voted', 'approved', 'allowed'].map((name) => calls[name])) {
      expect(await ci.claimGate(id, claimOf(request.ask))).toMatchObject({ status: 'claimed' });
      expect(await refusalOf(ci.claimGate(id, claimOf(request.ask)))).toBe('already_claimed');
    }

    const { id } = calls['running'];
    expect(await refusalOf(ci.claimGate(id, claimOf()))).toBe('already_claimed');
    await ci.claimGate(id, spent);
    expect((await ci.reportOutcome(id, { result: 'failed' })).claim.outcome.result).toBe('failed');

    const [{ path }] = (await ana.listGateImages(calls['visual'].id)).items;
    const image = await fetch(site.server.url + path);
    expect(Buffer.from(await image.arrayBuffer())).toEqual(PIXEL);
  });

  it('holds to its policy, grant, stop, masks and erasure', async () => {
    const { admin, ci, calls } = site;
    const next = (name, ask) => ci.openGate(request({ task: calls[name].request.task, ask }));
    expect(await next('granted', bash('npm test'))).toMatchObject({ status: 'approved' });
    expect(await next('granted', tool('Drop'))).toMatchObject({ status: 'rejected' });
    const held = await next('granted', bash('close TCK-654321'));
    expect(held.status).toBe('pending');
    expect(JSON.stringify(await admin.getGate(held.id))).not.toContain('654321');
    expect(await refusalOf(next('stopped', tool('Look')))).toBe('task_stopped');
    await expect(admin.getGate(calls['erased'].id)).rejects.toMatchObject({ status: 410 });
  });

  it("completes an approval with that release's client, and with its command", async () => {
    const waitsFor = (name) =>
      eventually(async () => {
        const { items } = await site.admin.listGates({ status: 'pending', taskKey: name });
        return items[0].id;
      });
    const paid = site.ci.guard(tool('Refund'), ({ args }) => args.cents, { task: 'by client' });
    const id = await waitsFor('by client');
    await site.oldCommand('approve', id);
    expect(await paid).toBe(2n ** 70n);
    expect((await site.admin.getGate(id)).claim.outcome.result).toBe('succeeded');

    const printed = site.oldCommand('run', '--task', 'by command', '--', '/bin/echo', 'done');
    await site.admin.decideGate(await waitsFor('by command'), APPROVE);
    expect(await printed).toBe('done\n');
  });

  it.each([
    ['as it was', () => site.release.bin],
    ['upgraded too', () => HOLDPOINT_BIN],
  ])('answers the hook that was installed, %s, and repeats no message', async (_, binOf) => {
    const { session } = site;
    const call = session.bash('make docs');
    const answer = site.hook(call, binOf());
    await session.decide(call, APPROVE);
    expect(await answer).toMatchObject(allowed());
    expect((await answer).hookSpecificOutput.additionalContext).toBeUndefined();
    expect(await site.hook(succeeded(call), binOf())).toEqual({});
    expect((await session.gateOf(call)).claim.outcome.result).toBe('succeeded');
  });

  it('verifies against the checkpoint that was kept, as do the export and the receipt of then', async () => {
    const { kept, logSize } = site;
    const verify = (file, ...options) =>
      site.command('audit', 'verify', kept(file), '--key', kept('key'), ...options);
    const size = await site.signed();
    await site.command('audit', 'export', kept('today'));
    const [then, today] = ['export', 'today'].map((file) => linesOf(readFileSync(kept(file), 'utf8')));

    expect([then.length, today.length]).toEqual([logSize, size]);
    expect(today.slice(0, logSize)).toEqual(then);
    expect(await verify('today', '--against', kept('checkpoint'))).toMatch(`${size} events`);
    expect(await verify('export')).toMatch(`${logSize} events`);
    expect(await verify('receipt')).toMatch('Ana');
  });

  it('finds an old call by its text, and still verifies once its task is erased', async () => {
    const { calls, kept } = site;
    const today = new Admin(credentialsIn(site.folder));
    const found = async () => (await today.listGates({ q: 'checkout' })).items.map(({ id }) => id);
    await eventually(async () => expect(await found()).toContain(calls['granted'].id));

    await site.ci.endTask(calls['granted'].taskId);
    await today.eraseTask(calls['granted'].taskId, { reason: 'A customer asked' });
    await site.signed();
    await site.command('audit', 'export', kept('erased'));
    expect(await found()).toEqual([]);
    expect(readFileSync(kept('erased'), 'utf8')).not.toMatch(/Mend the checkout|Then ship it|All green/);
    await site.command(
      'audit',
      'verify',
      kept('erased'),
      '--key',
      kept('key'),
      '--against',
      kept('checkpoint'),
    );
  });

  it('has logged no error, and parked no event', async () => {
    expect(site.server.output.split('\n').filter((row) => row.includes(`"level":"error"`))).toEqual([]);
    expect(JSON.parse(await site.command('admin', 'parked', '--json')).items).toEqual([]);
  });
});

test("a runner's NATS user still connects, and its durable consumer goes on from its last event", async () => {
  const { natsUser, kept, command } = sites.postgres;
  await sites.postgres.signed();
  await command('audit', 'export', kept('all'));
  const positions = linesOf(readFileSync(kept('all'), 'utf8'))
    .map((line) => JSON.parse(line))
    .filter(({ type, data }) => data?.agent === 'ci' && /\.(gate|task|turn|grant|content)\./.test(type))
    .map(({ position }) => position);
  const rest = await sites.postgres.takeEvents(positions.length - natsUser.acknowledged.length);

  expect(natsUser.acknowledged).toHaveLength(5);
  expect([...natsUser.acknowledged, ...rest]).toEqual(positions);
});
