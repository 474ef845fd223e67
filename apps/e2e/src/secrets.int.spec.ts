import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Continuations } from '@holdpoint/client/ai';
import { savedServers } from '@holdpoint/launcher';
import { eventually, modelServer, startStack } from '@holdpoint/testing';
import { connect, headers } from 'nats';
import { Admin, APPROVE, bash, claimOf, request, rules, User } from './api.fixture';
import { logOf, streamOf, tablesOf } from './servers.fixture';

jest.setTimeout(120_000);

/** What must be found nowhere, by where it was sent. */
const secrets = new Map();
/** Harmless, and sent along with the secrets: an agent's name reaches tables, events, log lines and spans. */
const MARKER = 'marker-agent';
const places = {};

/** A new secret in GitHub's format. Only its random part is sought, so that a half-masked one is found too. */
function secret(where) {
  const random = randomBytes(60).toString('base64').replace(/\W/g, '').slice(0, 36);
  secrets.set(`${where} (${secrets.size})`, random.slice(8, 28));
  return `ghp_${random}`;
}
const sentence = (where) => `use ${secret(where)} for it`;

/** One with no format, which only its context gives away. */
function password(where) {
  const text = `Zq7${randomBytes(6).toString('hex')}`;
  secrets.set(where, text);
  return text;
}

const fullRequest = () => ({
  task: {
    key: secret('task.key'),
    title: sentence('task.title'),
    owner: secret('task.owner'),
    config: { model: sentence('task.config') },
  },
  callId: secret('callId'),
  turn: secret('turn'),
  intent: sentence('intent'),
  userRequest: sentence('userRequest'),
  labels: { note: sentence('a label'), [secret("a label's name")]: 'x' },
  delegation: { fromAgent: secret('fromAgent'), fromTask: secret('fromTask'), team: secret('team') },
  safetyHold: { reason: sentence('safetyHold'), enforcement: 'paused' },
  ask: {
    kind: 'tool',
    name: secret('ask.name'),
    server: secret('ask.server'),
    args: {
      command: `psql postgres://app:${password('a URL')}@db.example/app -c 'drop table users'`,
      nested: [{ password: password('a named key'), [secret("an argument's name")]: sentence('args') }],
    },
    context: { cwd: `/srv/${secret('context')}` },
  },
});

const otherAsks = () => [
  bash(`rm -rf /srv/${secret("a finding's excerpt")} /`),
  bash(`npm ${secret("a grant's scope")}`),
  bash(`${secret('a program')} run`),
  {
    kind: 'tool',
    name: 'Write',
    args: { file_path: `/srv/${secret('a path')}`, content: sentence('a file') },
  },
  { kind: 'plan', text: sentence('a plan') },
  { kind: 'model_change', from: secret('from'), to: secret('to'), reason: sentence('reason') },
  { kind: 'workflow', workflow: secret('workflow'), step: secret('step'), data: [sentence('data')] },
  {
    kind: 'visual',
    captures: [{ label: sentence('a capture'), before: secret('before'), after: secret('after') }],
    judge: { verdict: 'fail', reasons: [sentence('a judge')] },
  },
];

async function sendEverythingAllowed(admin, agent) {
  const body = fullRequest();
  const { claimKey } = claimOf();
  secrets.set("a request's claim key", claimKey);
  const { id, task } = await agent.openGate({ ...body, claimKey });
  await admin.reassignGate(id, { approvers: ['admin'], reason: sentence('a reassignment') });
  const onBehalfOf = { id: secret('onBehalfOf.id'), name: secret('onBehalfOf.name') };
  await admin.decideGate(id, { ...APPROVE, note: sentence('a note'), onBehalfOf });
  const claim = claimOf(body.ask);
  secrets.set('the claim key', claim.claimKey);
  await agent.claimGate(id, claim);
  await agent.reportOutcome(id, { result: 'failed', summary: sentence('an outcome') });
  await admin.sendMessage(task.id, { text: sentence("a person's message") });
  await agent.sendMessage(task.id, { text: sentence("an agent's message") });
  await admin.stopTask(task.id, { note: sentence('a stop') });
  await agent.restartTask(task.id, { note: sentence('a restart') });
  await agent.endTask(task.id, { note: sentence('an end') });
  await agent.startTask(fullRequest().task);

  for (const ask of otherAsks()) {
    const gate = await agent.openGate(request({ ask }));
    await agent.withdrawGate(gate.id, { note: sentence('a withdrawal') });
  }
  const options = [{ label: sentence('an option'), description: sentence("an option's description") }];
  const questions = [{ id: secret("a question's id"), text: sentence('a question'), options }];
  const asked = await agent.openGate(request({ ask: { kind: 'question', questions } }));
  const answers = { [asked.ask.questions[0].id]: [sentence('an answer')] };
  await admin.decideGate(asked.id, { ...APPROVE, answers });

  await admin.changeAgent(agent.name, { labels: { note: sentence("an agent's label") } });
  await admin.testPolicy(agent.name, { ask: bash(`echo ${secret('a policy test')}`) });
  const holder = { type: 'agent', name: agent.name };
  secrets.set(
    'an issued token',
    (await admin.issueToken({ holder, label: sentence("a token's label") })).token,
  );
}

/** Returns the answers, which must not echo a secret either. */
async function sendEverythingRefused(admin, agent) {
  const { id, task } = await agent.openGate(request());
  const changed = await agent.openGate(request());
  await admin.decideGate(changed.id, APPROVE);
  const answers = [
    await agent.http('POST', '/v1/gates', `{"task": ${secret('broken JSON')}`),
    await agent.http('POST', '/v1/gates', {
      ...request(),
      [secret('an unknown field')]: secret('its value'),
    }),
    await agent.http('POST', '/v1/gates', request({ ask: { kind: secret('a wrong kind') } })),
    await agent.http(
      'POST',
      '/v1/gates',
      request({ task: { key: task.key }, intent: sentence('a busy task') }),
    ),
    await agent.http('POST', `/v1/gates/${id}/decision`, { ...APPROVE, note: sentence('a refused note') }),
    await agent.http('POST', `/v1/gates/${changed.id}/claim`, claimOf(bash(sentence('a changed call')))),
    await agent.http('GET', `/v1/gates/${secret('an id')}`),
    await agent.http('GET', `/v1/gates?status=${secret('a query')}&${secret("a query's name")}=1`),
    await agent.http('GET', `/v1/gates?taskKey=${secret('a filter')}&label=a:${secret('a label filter')}`),
    await agent.http('GET', `/${secret('a route')}`),
    await agent.http('GET', `/v1/gates/%zz${secret('a bad URL')}`),
    await admin.http('POST', `/v1/tasks/${task.id}/messages`, { text: 'Hi', replyTo: secret('replyTo') }),
    await new User(agent.url, secret('a wrong token'), '').http('GET', '/v1/me'),
  ];
  expect(answers.map(({ status }) => status)).toEqual([
    400, 400, 400, 409, 403, 409, 404, 400, 200, 404, 400, 400, 401,
  ]);
  return answers.map(({ text }) => text).join('\n');
}

async function sendOverNats(admin, agent) {
  const { url, user, password, inboxPrefix, requestPrefix } = await admin.issueNatsUser(agent.name);
  secrets.set('the NATS password', password);
  const runner = await connect({ servers: new URL(url).host, user, pass: password, inboxPrefix });
  const options = { headers: headers(), timeout: 30_000 };
  options.headers.set('Authorization', `Bearer ${agent.token}`);
  const subject = `${requestPrefix}.open`;
  // With no reply subject a refusal is logged.
  runner.publish(subject, JSON.stringify({ ...fullRequest(), [secret('a field on NATS')]: 1 }), options);
  runner.publish(subject, `[${secret('broken JSON on NATS')}`, options);
  const reply = await runner.request(subject, JSON.stringify(fullRequest()), options);
  await runner.close();
  expect(reply.json().status).toBe('pending');
}

async function sendForReview(admin, agent, model) {
  await admin.savePolicy(agent.name, rules({ tool: 'Bash', ruling: 'review' }));
  model.reply({ verdict: 'deny', reason: sentence("a model's reason") });
  const ask = bash(`make TOKEN=${secret('a reviewed call')}`);
  const { delegation, intent, userRequest } = fullRequest();
  const { id } = await agent.openGate(request({ ask, delegation, intent, userRequest }));
  expect((await agent.getGate(id, { waitSeconds: 40 })).review.verdict).toBe('deny');
}

/** The answer must come back whole, or its absence elsewhere would show nothing. */
async function streamAnswer(admin, agent) {
  const { task, callId } = await agent.openGate(request());
  const sealing = secret("the application's secret");
  const continuations = new Continuations(agent, { secret: sealing });
  const { id } = await continuations.decide({ task: task.key, callId, approver: admin, ...APPROVE });
  const answer = [
    { type: 'text-delta', id: 'text', delta: sentence('a streamed answer') },
    { type: 'tool-output-available', toolCallId: callId, output: password("a streamed tool's output") },
    { type: 'error', errorText: sentence('a streamed error') },
  ];
  await continuations.start(id, () => ReadableStream.from(answer));
  const joined = [];
  for await (const chunk of continuations.join(id)) joined.push(chunk);
  expect(joined).toEqual(answer);
}

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
    .join('\n');

let collector, model, stack;

beforeAll(async () => {
  const exported = { '/v1/traces': '', '/v1/metrics': '', '/v1/logs': '' };
  collector = createServer(async (request, response) => {
    const body = await buffer(request);
    exported[request.url] += body.toString('latin1');
    response.end();
  });
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  model = await modelServer({ apiKey: password("the model's key") });
  stack = await startStack({
    env: {
      ...model.env(),
      HOLDPOINT_LOG_LEVEL: 'debug',
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
      OTEL_BSP_SCHEDULE_DELAY: '100',
      OTEL_BSP_MAX_QUEUE_SIZE: '100000',
    },
  });
  const admin = new Admin(stack);
  const agent = await admin.newAgent(undefined, { name: MARKER, labels: { note: sentence('a new agent') } });
  secrets.set("the admin's token", admin.token).set("the agent's token", agent.token);
  secrets.set('the digest key', readFileSync(join(stack.folder, 'digest.key'), 'utf8').trim());

  await sendEverythingAllowed(admin, agent);
  places['the refusals'] = await sendEverythingRefused(admin, agent);
  await sendOverNats(admin, agent);
  await sendForReview(admin, agent, model);
  await streamAnswer(admin, agent);
  const last = await agent.openGate(request({ ask: { kind: 'plan', text: 'The end' } }));

  const { natsUrl } = savedServers(stack.folder);
  await eventually(async () => expect(await streamOf(natsUrl)).toEqual(await logOf(stack)));
  await eventually(() => expect(exported['/v1/traces']).toContain(last.id));
  await eventually(() => expect(stack.server.output.match(/plain publish/g)).toHaveLength(2));
  await stack.server.stop();
  const tables = await tablesOf(stack);
  // Base64 alone would hide a secret from the search, and from nobody else.
  const decoded = JSON.stringify(tables['gate.chunks'])
    .match(/[\w+/]{100,}=*/g)
    .map(atob);
  expect(decoded).toHaveLength(3);
  places['the tables'] = JSON.stringify(tables) + decoded.join('\n');
  places["the broker's files"] = filesUnder(join(stack.folder, 'nats', 'store'));
  places['the log lines'] = stack.server.output;
  places['the telemetry'] = Object.values(exported).join('\n');
  places["the model's prompts"] = model.requests.map(({ body }) => body).join('\n');
});
afterAll(async () => {
  await stack?.stop();
  await model?.close();
  collector.close();
});

describe.each([
  'the tables',
  "the broker's files",
  'the log lines',
  'the telemetry',
  "the model's prompts",
  'the refusals',
])('a search of %s', (place) => {
  it('finds a harmless marker', () => {
    expect(places[place].includes(MARKER)).toBe(true);
  });

  it('finds no planted secret, token or key', () => {
    const found = [...secrets].filter(([, text]) => places[place].includes(text));
    expect(found.map(([where]) => where)).toEqual([]);
  });
});
