// `holdpoint apply` and `export` on a whole stack, where another service keeps the webhooks.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { savedServers } from '@holdpoint/launcher';
import { eventually, startStack } from '@holdpoint/testing';
import { Webhook } from 'standardwebhooks';
import { Admin, codeOf, REJECT, request, shortType } from '../api.fixture';
import { holdpoint, logOf, sql } from '../servers.fixture';
import { ALLOW_LOOPBACK, Receiver } from './receiver.fixture';
import { replayStream } from './replay.fixture';

jest.setTimeout(120_000);

const REQUESTED = ['holdpoint.gate.requested.v1'];
const TEAM = join(__dirname, '../../../../examples/team/holdpoint.yaml');
const cli = (args, env = {}) => holdpoint([...args, '--data', stack.folder], env);
const entryFor = ({ url }, types = REQUESTED) => ({ url, agents: [agent.name], types });
const listed = async () => (await admin.listWebhooks()).items;

let stack, admin, agent, natsUrl;

beforeAll(async () => {
  stack = await startStack({ env: ALLOW_LOOPBACK });
  admin = new Admin(stack);
  ({ natsUrl } = savedServers(stack.folder));
  agent = await admin.newAgent();
}, 120_000);
afterEach(async () => {
  Receiver.stopAll();
  await admin.applyConfig({ webhooks: [], prune: true });
});
afterAll(() => stack?.stop());

it('sets up 30 people and 10 agents, and comes back from an export with no secret and nothing to change', async () => {
  const token = 'ghp_' + 'k3Jd8sLq0Zx7Vb2Nm5Tr9Wy4Hc6Fg1PaEuQo';
  const { url } = await Receiver.start();
  const file = join(stack.folder, 'holdpoint.yaml');
  const rule = `  - { tool: push, when: "args.key == '${token}'", ruling: deny }\n`;
  const team = readFileSync(TEAM, 'utf8').replace(/^rules:\n/m, `$&${rule}`);
  writeFileSync(file, `${team}  - { name: word, pattern: hunter3 }\nwebhooks:\n  - url: ${url}/\${HOOK}\n`);

  const first = await cli(['apply', file], { HOOK: 'hunter2' });
  expect(first).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('Applied: 45 added, 1 changed'),
  });
  expect(first.stdout).not.toMatch(/hunter2|Warning/);
  const log = await logOf(stack);
  expect((await cli(['apply', file], { HOOK: 'hunter2' })).stdout).toContain('Nothing to change.');

  const { stdout: exported } = await cli(['export']);
  expect(exported).not.toMatch(/hunter|whsec_|hp_|k3Jd8s/);
  writeFileSync(file, exported);
  expect(await cli(['apply', file, '--prune'])).toMatchObject({ stdout: 'Nothing to change.\n' });
  expect(await logOf(stack)).toEqual(log);

  writeFileSync(file, exported.replace('tool: push', 'tool: pull'));
  expect(await cli(['apply', file])).toMatchObject({
    exitCode: 65,
    stderr: expect.stringMatching(/holdpoint.yaml:\d+:5: rules\[0\] has a secret that an export left out/),
  });
  writeFileSync(file, exported.replace('Nothing is shared', 'We share nothing'));
  await cli(['apply', file]);
  expect(await admin.getWorkspaceRules()).toMatchObject({
    version: 2,
    rules: [{ when: `args.key == '${token}'` }, { description: 'We share nothing outside the company.' }, {}],
  });
});

it('changes a filter in place, from then on, and prunes a webhook', async () => {
  const receiver = await Receiver.start();
  const [{ secret }] = (await admin.applyConfig({ webhooks: [entryFor(receiver)] })).changes;
  const [webhook] = await listed();
  const { id } = await agent.openGate(request());
  await admin.decideGate(id, REJECT);
  await admin.applyConfig({ webhooks: [entryFor(receiver, ['holdpoint.gate.decided.v1'])] });
  await admin.decideGate((await agent.openGate(request())).id, REJECT);
  await receiver.has(2);
  await replayStream(natsUrl);
  const sent = (await admin.listWebhookDeliveries(webhook.id)).items.map(({ event }) => [
    shortType(event),
    event.subject === id,
  ]);
  expect(sent).toEqual([
    ['gate.decided', false],
    ['gate.requested', true],
  ]);
  for (const { body, headers } of receiver.requests) new Webhook(secret).verify(body, headers);

  await admin.applyConfig({ webhooks: [], prune: true });
  expect(await listed()).toEqual([]);
});

it('changes nothing on either side when one side refuses it', async () => {
  const [old, receiver] = [await Receiver.start(), await Receiver.start()];
  await admin.addWebhook(entryFor(old));
  const [log, rows] = [await logOf(stack), await sql(stack, 'SELECT * FROM webhook.endpoints')];
  const [people, webhooks] = [[{ name: 'newcomer' }], [entryFor(receiver)]];
  for (const [config, message] of [
    [{ webhooks, prune: true, agents: [{ name: agent.name, owner: 'nobody' }] }, 'agents[0].owner'],
    [{ people, webhooks: [...webhooks, { url: 'ftp://127.0.0.1' }] }, 'webhooks[1].url must start with'],
    [{ people, webhooks: [{ url: old.url, agents: ['nobody'] }] }, 'webhooks[0].agents[0] names no agent'],
  ])
    await expect(admin.applyConfig(config)).rejects.toThrow(message);
  await admin.applyConfig({ webhooks, prune: true, dryRun: true });
  expect([await logOf(stack), await sql(stack, 'SELECT * FROM webhook.endpoints')]).toEqual([log, rows]);
});

it('adds a webhook once, though two apply it at once or gate-service dies after the commit', async () => {
  const receiver = await Receiver.start();
  const apply = () => admin.applyConfig({ webhooks: [entryFor(receiver)] });
  expect(await Promise.all([codeOf(apply()), codeOf(apply())])).toContain('ok');
  const [webhook, ...others] = await listed();
  expect(others).toEqual([]);

  const unstage = () => sql(stack, 'UPDATE webhook.endpoints SET after_position = NULL');
  await replayStream(natsUrl);
  await unstage();
  expect(await listed()).toEqual([]);
  expect((await apply()).changes).toEqual([]);
  await unstage();
  await agent.openGate(request());
  await replayStream(natsUrl);
  await receiver.has(1);

  await sql(stack, `UPDATE webhook.endpoints SET created_at = now() - interval '2 hours'`);
  await apply();
  expect(await sql(stack, 'SELECT id FROM webhook.endpoints')).toEqual([{ id: webhook.id }]);
});

it("tries a draft of the workspace's rules on past calls, and verifies a log that has such rules", async () => {
  const ask = { kind: 'tool', name: 'wire', args: {} };
  const payer = await admin.newAgent({ interactive: { default: 'allow', rules: [] } });
  await payer.openGate(request({ ask }));
  const file = join(stack.folder, 'rules.yaml');
  writeFileSync(file, 'rules:\n  - { tool: wire, ruling: manual }\n');
  const simulated = await cli(['policy', 'simulate', file, '--workspace', '--agent', payer.name]);
  expect(simulated.stdout).toContain('manual (workspace rule 1)');

  await cli(['apply', file]);
  const { task } = await payer.openGate(request({ ask }));
  expect((await cli(['why', task.id])).stdout).toContain('Workspace rule 1 sends this to a person.');
  const size = String((await logOf(stack)).length);
  await eventually(async () => expect((await admin.getCheckpoint()).split('\n')[1]).toBe(size));
  const [log, key] = ['log.ndjson', 'verifier.key'].map((name) => join(stack.folder, name));
  writeFileSync(key, await admin.getVerifierKey());
  await cli(['audit', 'export', log]);
  expect(await cli(['audit', 'verify', log, '--key', key])).toMatchObject({ exitCode: 0 });
});
