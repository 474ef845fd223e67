// A data folder that release 0.1.0 makes and fills, with its own server, command, hook and client.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  credentialsIn,
  eventually,
  freePort,
  HOLDPOINT_BIN,
  ServerProgram,
  tempFolder,
} from '@holdpoint/testing';
import { connect } from 'nats';
import { APPROVE, bash, claimOf, expiresIn, REJECT, request, rules } from '../api.fixture';
import { Session } from '../claude-code/session.fixture';
import { ALLOW_LOOPBACK, Receiver } from '../webhooks/receiver.fixture';
import { printedBy, type Release } from './release.fixture';

const SETTINGS = { ...ALLOW_LOOPBACK, HOLDPOINT_WEBHOOK_RETRY_SECONDS: Array(30).fill(5).join() };
/** Long enough for 0.1.0 to have stopped. */
const DEADLINE_SECONDS = 15;
export const PAGE = { 'holdpoint-surface': 'web', 'sec-fetch-site': 'same-origin' };
export const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
export const tool = (name) => ({ kind: 'tool' as const, name, args: { to: 'Zoë', cents: 2n ** 70n } });

export class OldSite {
  readonly folder = tempFolder();
  /** Its user's: the hooks, and what an auditor keeps. */
  readonly home = tempFolder();
  server: ServerProgram;
  /** 0.1.0's clients, which are kept through the upgrade. */
  admin;
  ana;
  ci;
  revoked;
  /** By name, each with its `request` and its `id`. */
  readonly calls = {};
  readonly spent = claimOf();
  /** What the API answered, by path. */
  answers;
  cookie;
  receiver: Receiver;
  webhook;
  natsUser;
  session: Session;
  logSize: number;

  constructor(
    readonly release: Release,
    readonly isEmbedded: boolean,
  ) {}

  /** Makes the folder, and leaves today's version running on it. */
  async upgrade() {
    const port = await freePort();
    const start = (bin, ...options) => {
      const args = ['up', '--data', this.folder, '--port', `${port}`, ...options];
      return (this.server = new ServerProgram(args, SETTINGS, `http://127.0.0.1:${port}`, bin)).start();
    };
    await start(this.release.bin, ...(this.isEmbedded ? ['--embedded'] : []));
    this.admin = this.clientOf({ token: credentialsIn(this.folder).adminToken });
    await this.addPeople();
    await this.addWebhook();
    await this.addGates();
    await this.addHooks();
    if (!this.isEmbedded) await this.addNatsRunner();
    await this.keepProofs();
    const late = this.clientOf(await this.admin.addAgent({ name: 'late' }));
    this.calls['due'] = await late.openGate(request(expiresIn(DEADLINE_SECONDS)));
    expect(await this.server.stop()).toBe(0);

    this.receiver.requests.length = 0;
    this.receiver.respond = () => 204;
    await start(HOLDPOINT_BIN);
  }

  clientOf = ({ token }) => new this.release.client.Holdpoint({ url: this.server.url, token });
  kept = (name) => join(this.home, name);

  private get env() {
    return { HOME: this.home, HOLDPOINT_DATA: this.folder, ...SETTINGS };
  }
  oldCommand = (...args) => printedBy([process.execPath, this.release.bin, ...args], this.env);
  command = (...args) => printedBy([process.execPath, HOLDPOINT_BIN, ...args], this.env);

  /** The command in Claude Code's settings. An upgrade puts another version at its path. */
  async hook(event, bin = this.release.bin) {
    const { hooks } = JSON.parse(readFileSync(this.kept('.claude/settings.json'), 'utf8'));
    const { command } = hooks[event.hook_event_name][0].hooks[0];
    expect(command).toContain(this.release.bin);
    const shell = ['/bin/sh', '-c', command.replace(this.release.bin, bin)];
    return JSON.parse(await printedBy(shell, { HOME: this.home }, event));
  }

  async read(paths) {
    const headers = { authorization: `Bearer ${credentialsIn(this.folder).adminToken}` };
    const answers = {};
    for (const path of paths) {
      const response = await fetch(`${this.server.url}/v1/${path}`, { headers });
      answers[path] = { status: response.status, body: await response.json() };
    }
    // Their order is no part of what is stored.
    answers['tokens'].body.items.sort((a, b) => a.id.localeCompare(b.id));
    return answers;
  }

  /** With the size of the log, once that is all signed. */
  signed(): Promise<number> {
    return eventually(async () => {
      const { checkpoint, logSize, alerts } = await this.admin.getAuditState();
      expect([checkpoint.size, alerts]).toEqual([logSize, []]);
      return logSize;
    });
  }

  /** Acknowledges the runner's next events, and gives their positions. */
  async takeEvents(count) {
    const { url, user, password, inboxPrefix, events } = this.natsUser;
    const nats = await connect({ servers: url, user, pass: password, inboxPrefix });
    try {
      const consumer = await nats.jetstream().consumers.get(events.stream, events.consumer);
      const positions = [];
      for await (const message of await consumer.fetch({ max_messages: count, expires: 15_000 })) {
        positions.push(message.json<{ position }>().position);
        await message.ackAck();
      }
      return positions;
    } finally {
      await nats.close();
    }
  }

  private async addPeople() {
    const { admin } = this;
    const ana = await admin.addPerson({ name: 'Ana', roles: ['approver'] });
    this.ana = this.clientOf(ana);
    await admin.addPerson({ name: 'Bo', roles: ['auditor'] });
    await admin.removePerson('Bo');
    await admin.saveGroup('ops', { members: ['Ana', 'admin'] });
    await admin.saveMasking({ patterns: [{ name: 'ticket', pattern: 'TCK-[0-9]{6}' }] });

    this.ci = this.clientOf(await admin.addAgent({ name: 'ci', labels: { env: 'staging' } }));
    const second = await admin.issueToken({ holder: { type: 'agent', name: 'ci' } });
    this.revoked = this.clientOf(second);
    await admin.revokeToken(second.id);
    await admin.savePolicy(
      'ci',
      rules(
        { tool: 'Look', ruling: 'allow' },
        { tool: 'Drop', ruling: 'deny' },
        { tool: 'Pay', ruling: 'manual', approvers: ['ops'], quorum: 2 },
      ),
    );

    const body = JSON.stringify({ token: ana.token });
    const response = await fetch(`${this.server.url}/v1/session`, { method: 'POST', headers: PAGE, body });
    this.cookie = response.headers.get('set-cookie').split(';')[0];
  }

  /** It takes every event but a rejection, which is still owed at the upgrade. */
  private async addWebhook() {
    this.receiver = await Receiver.start(({ body }) => (body.includes('"verdict":"reject"') ? 500 : 204));
    this.webhook = await this.admin.addWebhook({
      url: `${this.receiver.url}/secret-path`,
      types: ['holdpoint.gate.decided.v1', 'holdpoint.gate.expired.v1'],
    });
  }

  private async addGates() {
    const { admin, ana, ci } = this;
    const open = async (name, fields = {}) => {
      const call = request({ timeout: { mode: 'hold' }, ...fields });
      const { id, task } = await ci.openGate(call);
      this.calls[name] = { id, taskId: task.id, request: call };
      return id;
    };
    await open('pending', { ask: tool('Refund'), task: { key: 'odd \0 key', title: 'Close TCK-123456' } });
    await open('allowed', { ask: tool('Look') });
    await ana.decideGate(await open('voted', { ask: tool('Pay') }), APPROVE);
    await ana.decideGate(await open('approved', { ask: tool('Refund') }), APPROVE);
    await ana.decideGate(await open('rejected'), { ...REJECT, note: 'Not today' });
    await ci.withdrawGate(await open('withdrawn'));

    await ana.decideGate(await open('running'), APPROVE);
    await ci.claimGate(this.calls['running'].id, this.spent);

    const granted = await open('granted', { ask: bash('npm test'), userRequest: 'Mend the checkout' });
    await ana.decideGate(granted, { ...APPROVE, grant: true });
    await ci.claimGate(granted, claimOf(bash('npm test')));
    await ci.reportOutcome(granted, { result: 'succeeded', summary: 'All green' });
    await ana.sendMessage(this.calls['granted'].taskId, { text: 'Then ship it' });

    await open('stopped');
    await ana.stopTask(this.calls['stopped'].taskId, { note: 'Wrong branch' });
    await ci.withdrawGate(await open('erased', { ask: bash('mail zoe@example.com') }));
    await admin.eraseGate(this.calls['erased'].id, { reason: 'It held personal data' });

    const { id: image } = await ci.uploadImage(new Blob([PIXEL], { type: 'image/png' }));
    await open('visual', { ask: { kind: 'visual', captures: [{ label: 'The new logo', after: image }] } });
  }

  /** A session that has been given one message. */
  private async addHooks() {
    await this.oldCommand('setup', 'claude-code');
    const session = (this.session = new Session(this.admin));
    await this.hook(session.read());
    await this.admin.sendMessage((await session.task()).id, { text: 'Delete the branch' });
    expect(JSON.stringify(await this.hook(session.read()))).toContain('Delete the branch');
  }

  private async addNatsRunner() {
    this.natsUser = await this.admin.issueNatsUser('ci');
    this.natsUser.acknowledged = await eventually(() => this.takeEvents(5));
  }

  private async keepProofs() {
    const { admin, calls, webhook } = this;
    const { items: gates } = await admin.listGates({ agent: 'ci' });
    await eventually(async () => {
      const { items } = await admin.listWebhookDeliveries(webhook.id, { status: 'pending' });
      expect(items).toHaveLength(1);
      expect(this.receiver.events).toContainEqual(expect.objectContaining({ subject: calls['granted'].id }));
    });
    this.logSize = await this.signed();
    writeFileSync(this.kept('key'), await admin.getVerifierKey());
    writeFileSync(this.kept('checkpoint'), await admin.getCheckpoint());
    await this.oldCommand('audit', 'export', this.kept('export'));
    await this.oldCommand('audit', 'receipt', calls['granted'].id, this.kept('receipt'));
    this.answers = await this.read([
      ...['people', 'groups', 'tokens', 'masking', 'webhooks', 'agents/ci/policy/versions'],
      ...[
        'gates?agent=ci',
        'gates?agent=ci&status=pending',
        'gates?decidedBy=Ana&status=claimed',
        'tasks?agent=ci',
      ],
      ...gates.map(({ id }) => `gates/${id}/events`),
      `tasks/${calls['granted'].taskId}/messages`,
    ]);
  }
}
