// `npm run generate:log` runs this. It drives the product through every event type, and stores what that left.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { savedServers } from '@holdpoint/launcher';
import { eventually, type Stack, startStack } from '@holdpoint/testing';
import type { FakeChat } from '@holdpoint/testing/chat';
import { fakeTelegram } from '@holdpoint/testing/telegram';
import { Admin, APPROVE, bash, claimOf, MAKE, REJECT, request, rules, User } from '../api.fixture';
import { Account } from '../chat/chat.fixture';
import { makeHistory } from '../history.fixture';
import { connectAsService, holdpoint, logOf, sql } from '../servers.fixture';
import { DIGEST_KEYS, HELD, linesOf, LOGS, pathOf, read, typesMissingFrom } from './stored-log.fixture';

const { version } = JSON.parse(readFileSync(join(__dirname, '../../../../package.json'), 'utf8'));

async function command(stack: Stack, ...args: string[]): Promise<string> {
  const env = { ...DIGEST_KEYS, DATABASE_URL: stack.databaseUrl };
  const result = await holdpoint([...args, '--data', stack.folder], env);
  if (result.exitCode !== 0) throw new Error(result.stdout + result.stderr);
  return result.stdout;
}

/** What `makeHistory` leaves out. */
async function addTheRest(admin: Admin, telegram: FakeChat): Promise<void> {
  const [cy, di] = [await admin.newPerson({ name: 'Cy' }), await admin.newPerson({ name: 'Di' })];
  const policy = rules({ tool: 'Bash', ruling: 'manual', approvers: ['Cy', 'Di', 'admin'], quorum: 2 });
  const agent = await admin.newAgent(policy, { name: 'payer' });

  const account = await Account.linkedTo(telegram, cy);
  const gate = await agent.openGate(request());
  await account.card(gate);
  await eventually(async () => expect((await admin.getGate(gate.id)).deliveries).not.toEqual([]));
  await di.decideGate(gate.id, APPROVE);
  await admin.changePerson('Di', { roles: ['auditor'] });
  await cy.decideGate(gate.id, APPROVE);
  await admin.decideGate(gate.id, APPROVE);
  await agent.claimGate(gate.id, claimOf());
  await agent.reportOutcome(gate.id, { result: 'failed' });
  await cy.changeNotifications({ gates: 'all', off: ['email'] });
  await admin.removeChatLink((await cy.listChatLinks()).items[0]!.id);

  const barred = await admin.newAgent(
    rules({ tool: 'Bash', ruling: 'manual', barOwner: true, approvers: ['Cy'] }),
    { name: 'barred' },
  );
  const stuck = await barred.openGate(request({ task: { key: 'stuck', owner: 'ola@example.com' } }));
  await admin.reassignGate(stuck.id, { approvers: ['Cy', 'admin'], reason: 'It takes two' });

  const coder = await admin.newAgent(undefined, { name: 'coder', preset: 'coding' });
  const ask = {
    kind: 'tool' as const,
    name: 'Bash',
    args: { command: 'npm test' },
    context: { cwd: '/srv/shop' },
  };
  const trusted = await coder.openGate(request({ ask }));
  await admin.decideGate(trusted.id, { ...APPROVE, grant: 'project' });
  await coder.claimGate((await coder.openGate(request({ ask }))).id, claimOf(ask));

  const { name } = await admin.newPerson({ name: 'irc' });
  const { token } = await admin.issueToken({ holder: { type: 'person', name }, bridgeFor: ['Cy'] });
  const bridge = new User(admin.url, token, name);
  const offer = { ...REJECT, suggest: { command: 'make' }, onBehalfOf: { id: 'Cy', name: 'cy' } };
  const task = { key: 'offered' };
  const first = await bridge.decideGate((await agent.openGate(request({ task }))).id, offer);
  const revises = { gateId: first.id, ask: MAKE };
  await admin.decideGate((await agent.openGate(request({ task, ask: bash('make'), revises }))).id, APPROVE);
  // The restore withdraws this one.
  await bridge.decideGate((await agent.openGate(request())).id, offer);

  const desk = await admin.newAgent({ terminal: { answers: true } }, { name: 'desk' });
  const answered = await desk.openGate(request({ ask, terminal: true }));
  await desk.reportTerminalAnswer(answered.id, { verdict: 'approve', outcome: { result: 'succeeded' } });

  const limit = { max: 100, withinSeconds: 3600, sum: 'size(args.command)', per: 'task.owner' };
  const limited = await admin.newAgent(rules({ tool: 'Bash', ruling: 'allow', limit }), { name: 'limited' });
  await limited.claimGate((await limited.openGate(request())).id, claimOf());

  const worker = await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', coordinator: 'payer' }), {
    name: 'worker',
  });
  const delegation = { fromAgent: 'payer', fromTask: task.key };
  await agent.decideGate((await worker.openGate(request({ ask, delegation }))).id, APPROVE);
  const handed = await agent.openGate(
    request({ task: { key: 'handed', config: { model: 'large' } }, userRequest: 'Mend it' }),
  );
  await admin.stopTask(handed.task.id);
  await admin.restartTask(handed.task.id, { agent: 'desk', config: { model: 'small' } });

  const cover = await admin.newPerson({ name: 'Cover' });
  await cy.setAbsence('Cy', { until: new Date(Date.now() + 3_600_000), cover: 'Cover' });
  await cover.decideGate((await agent.openGate(request())).id, REJECT);
  await cy.endAbsence('Cy');

  const erased = await agent.openGate(request());
  await admin.decideGate(erased.id, REJECT);
  await admin.eraseGate(erased.id, { reason: 'It held personal data' });
  const roomy = { max: 9, withinSeconds: 3600 };
  const forgetful = await admin.newAgent(rules({ tool: 'Bash', ruling: 'allow', limit: roomy }));
  const { task: forgotten } = await forgetful.openGate(request());
  await forgetful.endTask(forgotten.id);
  await admin.eraseTask(forgotten.id, { reason: 'The customer asked' });

  const webhook = await admin.addWebhook({ url: admin.url, types: ['holdpoint.workspace.created.v1'] });
  await admin.applyConfig({
    rules: [{ tool: 'DropTable', ruling: 'deny' }],
    webhooks: [{ url: admin.url, types: ['holdpoint.workspace.restored.v1'] }],
  });
  await agent.openGate(request({ ask: { kind: 'tool', name: 'DropTable', args: {} } }));
  await admin.removeWebhook(webhook.id);
}

/** The stream drops what a runner has not read, and the runner comes back. */
async function missEvents(stack: Stack, admin: Admin): Promise<void> {
  const runner = await admin.newAgent(undefined, { name: 'away' });
  const { events } = await admin.issueNatsUser(runner.name);
  await runner.startTask({ key: 'missed' });
  const nats = await connectAsService(savedServers(stack.folder).natsUrl!);
  const { streams, consumers } = await nats.jetstreamManager();
  await eventually(async () =>
    expect((await consumers.info(events.stream, events.consumer)).num_pending).toBe(1),
  );
  await streams.purge(events.stream);
  await (await nats.jetstream().consumers.get(events.stream, events.consumer)).next({ expires: 60_000 });
  await nats.close();
}

async function answersOf(admin: Admin): Promise<Record<string, unknown>> {
  const [tasks, agents] = [await admin.listTasks(), await admin.listAgents()];
  const paths = [
    ...['gates', 'tasks', 'people', 'groups', 'agents', 'tokens', 'chat-links', 'masking'],
    ...['gates?status=pending', 'gates?agent=payer'],
    ...tasks.items.map(({ id }) => `tasks/${id}/messages`),
    ...agents.items.map(({ name }) => `agents/${name}/policy/versions`),
  ];
  const answers: Record<string, unknown> = {};
  for (const path of paths.map((each) => `/v1/${each}`)) {
    const { status, json } = await admin.http('GET', path);
    expect({ path, status }).toEqual({ path, status: 200 });
    // When a token was last used, and which one asks, are not in the log.
    const isLogged = (key: string) => !['lastUsedAt', 'isCurrent'].includes(key);
    answers[path] = JSON.parse(JSON.stringify(json, (key, value) => (isLogged(key) ? value : undefined)));
  }
  return answers;
}

async function store(stack: Stack, admin: Admin): Promise<void> {
  const [workspace] = await sql(stack, 'SELECT name, position, id_salt FROM gate.workspaces');
  const events = await sql(
    stack,
    'SELECT position, stream, version, type, agent, task FROM gate.events ORDER BY position',
  );
  const pruned = await sql(stack, 'SELECT workspace, block, pruning, leaves::text FROM gate.pruned');
  const prunedStreams = await sql(stack, 'SELECT * FROM gate.pruned_streams');
  const { position } = workspace as { position: string };
  mkdirSync(join(LOGS, version), { recursive: true });
  writeFileSync(pathOf(version, 'rows'), `${JSON.stringify({ workspace, events, pruned, prunedStreams })}\n`);
  writeFileSync(pathOf(version, 'answers'), `${JSON.stringify(await answersOf(admin))}\n`);
  await eventually(async () => expect((await admin.getCheckpoint()).split('\n')[1]).toBe(position));
  writeFileSync(pathOf(version, 'key'), await command(stack, 'audit', 'key'));
  await command(stack, 'audit', 'export', pathOf(version, 'export'));
  expect(linesOf(read(version, 'export'))).toHaveLength(Number(position));
}

let telegram: FakeChat | undefined;
let stack: Stack | undefined;

afterAll(async () => {
  await stack?.stop();
  await telegram?.stop();
});

it(`stores the log of version ${version}`, async () => {
  telegram = await fakeTelegram();
  stack = await startStack({
    env: { ...DIGEST_KEYS, ...telegram.env, HOLDPOINT_WEBHOOK_ALLOW_CIDRS: '127.0.0.1' },
  });
  const admin = new Admin(stack);
  const old = await admin.newAgent(rules({ tool: 'Bash', ruling: 'allow' }), { name: 'pruned' });
  await old.endTask((await old.openGate(request())).task.id);
  await command(stack, 'admin', 'prune', '--before', new Date().toISOString());
  await makeHistory(admin);
  await addTheRest(admin, telegram);
  await missEvents(stack, admin);

  // This also withdraws the open gates, so that time changes nothing in the stored log.
  await stack.server.stop();
  await command(stack, 'admin', 'restore', '--in-place');
  await stack.server.start();
  const { token } = await admin.issueToken({ holder: { type: 'agent', name: 'ci' } });
  await new User(stack.url, token, 'ci').openGate(HELD);

  expect(typesMissingFrom(await logOf(stack))).toEqual([]);
  await store(stack, admin);
}, 600_000);
