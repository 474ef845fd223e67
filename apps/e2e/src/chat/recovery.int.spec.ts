// Each notifier as a process of its own, killed, doubled and replayed.
import { execFile } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { streamName } from '@holdpoint/contracts';
import {
  cleanEnvironment,
  eventually,
  freePort,
  HOLDPOINT_BIN,
  SEED,
  ServerProgram,
  startStack,
  testBroker,
} from '@holdpoint/testing';
import fc from 'fast-check';
import { Admin, APPROVE, REJECT, request, unique } from '../api.fixture';
import { connectAsService, sql } from '../servers.fixture';
import {
  Account,
  labelsOf,
  markOf,
  PLATFORMS,
  QUICK_PACE,
  reminded,
  scene,
  startQuickFakes,
} from './chat.fixture';

const [CHATS, GATES] = [50, 200];
const LOOK_EVERY_MS = 400;
const PATIENT = { timeoutMs: 150_000 };
const FAULTS = [
  { type: 'rate_limit', retryAfterSeconds: 1 },
  { type: 'server_error' },
  { type: 'drop', when: 'before' },
  { type: 'drop', when: 'after' },
];

let broker, stack, admin, fakes, notifiers;
const programs = [];

async function notifier(name, env = {}) {
  const port = await freePort();
  const variables = {
    DATABASE_URL: stack.databaseUrl,
    NATS_URL: broker.url,
    HOLDPOINT_SLACK_COLLAPSE: 'default',
    ...QUICK_PACE,
    ...fakes[name].env,
    ...env,
  };
  const program = new ServerProgram(
    ['serve', `notifier-${name}`, '--port', String(port)],
    variables,
    `http://127.0.0.1:${port}`,
  );
  programs.push(program);
  await program.start();
  return program;
}

const onAll = (work) => Promise.all(PLATFORMS.map(work));
const changesOf = (fake) => fake.requests.filter(({ kind }) => ['send', 'edit', 'upload'].includes(kind));

/** Resolves once the notifier has taken every event, and nothing is left for it to send or edit. */
async function caughtUp(name) {
  const connection = await connectAsService(broker.url);
  const { consumers, streams } = await connection.jetstreamManager();
  await eventually(async () => {
    // Each look opens connections, which would starve the notifiers if it came ten times a second.
    await delay(LOOK_EVERY_MS);
    const [{ position }] = await sql(stack, 'SELECT max(position)::int AS position FROM gate.events');
    expect((await streams.info(streamName('default'))).state.last_seq).toBeGreaterThanOrEqual(position);
    expect(await consumers.info(streamName('default'), `notifier-${name}`)).toMatchObject({
      num_pending: 0,
      num_ack_pending: 0,
    });
    expect(await sql(stack, `SELECT key FROM notifier_${name}.posts WHERE due_at IS NOT NULL`)).toEqual([]);
  }, PATIENT)
    .catch(async (error) => {
      const state = JSON.stringify(await consumers.info(streamName('default'), `notifier-${name}`));
      const logs = programs.filter(({ output }) => output.includes(`notifier-${name}`));
      throw new Error([error.message, state, ...logs.map(({ output }) => output.slice(-3000))].join('\n'));
    })
    .finally(() => connection.close());
}

beforeAll(async () => {
  [fakes, broker] = await Promise.all([startQuickFakes(), testBroker()]);
  stack = await startStack({ env: { NATS_URL: broker.url } });
  admin = new Admin(stack);
});

afterAll(async () => {
  await Promise.all(programs.map((program) => program.stop()));
  await stack?.stop();
  await Promise.all([broker.dispose(), onAll((name) => fakes[name].stop())]);
  expect(PLATFORMS.flatMap((name) => fakes[name].violations)).toEqual([]);
  const tokens = PLATFORMS.flatMap((name) => Object.entries(fakes[name].env)).filter(([variable]) =>
    variable.endsWith('_TOKEN'),
  );
  for (const { output } of programs) expect(tokens.filter(([, token]) => output.includes(token))).toEqual([]);
});

test('a notifier that is turned on posts what is waiting and no history, and Slack can collapse a settled card', async () => {
  const agent = await admin.newAgent();
  const [settled, waiting] = [
    await agent.openGate(request()),
    await agent.openGate(request({ timeout: { mode: 'hold' } })),
  ];
  await admin.decideGate(settled.id, APPROVE);
  await agent.sendMessage(settled.task.id, { text: 'An old question' });

  const started = await onAll(async (name) => {
    const team = new Account(fakes[name]);
    const program = await notifier(name, {
      [`HOLDPOINT_${name.toUpperCase()}_CHANNELS`]: `default=${team.chat}`,
    });
    await team.card(waiting);
    await caughtUp(name);
    expect(team.messages.filter(({ text }) => !text.includes('🧵'))).toEqual(team.cardsOf(waiting));
    return { program, team };
  });
  await agent.withdrawGate(waiting.id);
  const closed = await Promise.all(started.map(({ team }) => team.settled(waiting, 'No longer applies')));
  expect(closed.map(({ text }) => text.includes('make clean'))).toEqual([true, true, false]);
  // From here on there is no team channel, whose pace would be the pace of the burst.
  notifiers = await onAll(async (name, index) => {
    const replica = await notifier(name);
    await started[index].program.stop();
    return replica;
  });
}, 120_000);

test('under faults and a SIGKILL in a burst of 200 gates over 50 chats, every card ends equal to its gate', async () => {
  const agent = await admin.newAgent();
  const people = await Promise.all(Array.from({ length: CHATS }, () => admin.newPerson()));
  const accounts = await onAll(async (name) => {
    const linked = [];
    for (let at = 0; at < CHATS; at += 10) {
      linked.push(
        ...(await Promise.all(
          people.slice(at, at + 10).map((person) => Account.linkedTo(fakes[name], person)),
        )),
      );
    }
    return linked;
  });

  // One call in six fails.
  const rolls = fc.sample(fc.noBias(fc.nat(6 * FAULTS.length - 1)), { seed: SEED, numRuns: 5000 });
  const faulted = new Set();
  for (const fake of Object.values(fakes)) {
    let calls = 0;
    fake.faults.add(({ kind }) => {
      const fault = kind === 'send' || kind === 'edit' ? FAULTS[rolls[calls++]] : undefined;
      if (fault) faulted.add(`${fake.platform} ${JSON.stringify(fault)}`);
      return fault;
    });
  }
  const killed = onAll(async (name, index) => {
    const before = changesOf(fakes[name]).length;
    await eventually(() => expect(changesOf(fakes[name]).length).toBeGreaterThan(before + 60), PATIENT);
    await notifiers[index].stop('SIGKILL');
    await notifiers[index].start();
  });
  const gates = [];
  for (let round = 0; round < GATES / CHATS; round++) {
    const open = ({ name }) =>
      agent.openGate(request({ task: { key: name, owner: name }, turn: 'one', timeout: { mode: 'hold' } }));
    gates.push(...(await Promise.all(people.map(open))));
  }

  // Of each chat's four, two settle amid the sending, one once every card is there, and one stays open.
  const endings = ['Approved by admin', 'Rejected by admin', 'No longer applies', 'No deadline'];
  const cardsOf = (platform, index) => accounts[platform][index % CHATS].cardsOf(gates[index]);
  const settle = (round, how) =>
    Promise.all(gates.slice(round * CHATS, (round + 1) * CHATS).map(({ id }) => how(id)));
  await settle(1, (id) => admin.decideGate(id, REJECT));
  await killed;
  await settle(2, (id) => agent.withdrawGate(id));
  await onAll(caughtUp);
  await settle(0, (id) => admin.decideGate(id, APPROVE));
  await onAll(caughtUp);

  expect(faulted.size).toBe(PLATFORMS.length * FAULTS.length);
  const wrong = PLATFORMS.flatMap((name, platform) =>
    gates.flatMap((_, index) => {
      const round = Math.floor(index / CHATS);
      const cards = cardsOf(platform, index);
      const isTrue = (card) =>
        card.text.includes(endings[round]) && labelsOf(card).includes('Approve') === (round === 3);
      // Telegram's duplicate is found by taking its buttons off. If that answer is lost too, it stays as it is then.
      const isDisarmed = (card) => name === 'telegram' && card.buttons.length === 0 && cards.some(isTrue);
      const isMissing = cards.length === 0 && (round === 0 || round === 3);
      return isMissing || !cards.every((card) => isTrue(card) || isDisarmed(card))
        ? [{ name, index, cards }]
        : [];
    }),
  );
  expect(wrong).toEqual([]);

  // A card from before the kill still works.
  await Promise.all(
    PLATFORMS.map(async (_, platform) => {
      const [account, gate] = [accounts[platform][platform], gates[3 * CHATS + platform]];
      await account.press(gate, 'Approve');
      await account.card(gate, 'Approved by');
    }),
  );
}, 300_000);

test('two replicas post once, the second takes a tap when the first is killed, and a replay posts nothing', async () => {
  await onAll(async (name, index) => {
    const fake = fakes[name];
    fake.faults.clear();
    const second = await notifier(name);
    const s = await scene(admin, fake);
    const { me, agent, person } = s;
    const gate = await reminded(stack, admin, s, { delegation: { fromAgent: 'lead', team: unique('team') } });
    await agent.sendMessage(gate.task.id, { text: 'And the logo?' });
    await Promise.all(
      ['System: still waiting', 'System: the notice', 'And the logo?'].map((says) => me.message(says)),
    );
    await caughtUp(name);
    const posted = me.messages.filter(({ text }) => text.includes(markOf(gate)) || text.includes('the logo'));
    expect([fake.receivers, posted.length]).toEqual([1, 4]);

    await notifiers[index].stop('SIGKILL');
    await eventually(() => expect(fake.receivers).toBe(0));
    await me.press(gate, 'Approve');
    await me.settled(gate, 'Approved by');
    // Someone who links now must not be sent the old question either.
    await Account.linkedTo(fake, person);
    expect(second.output).not.toContain('second program');
  });
  await onAll(caughtUp);

  const before = PLATFORMS.map((name) => changesOf(fakes[name]).length);
  const connection = await connectAsService(broker.url);
  const { consumers } = await connection.jetstreamManager();
  await onAll((name) => consumers.delete(streamName('default'), `notifier-${name}`));
  // Makes them look again now. An older broker does not tell a waiting pull that its consumer has gone.
  connection.publish('holdpoint.service.bus.new-stream');
  await connection.drain();
  await onAll(caughtUp);
  expect(PLATFORMS.map((name) => changesOf(fakes[name]).length)).toEqual(before);
}, 200_000);

test('a wrong token is named, and `holdpoint up` works all the same', async () => {
  const wrong = (name) =>
    Object.entries(fakes[name].env).map(([variable, value]) => [
      variable,
      variable.endsWith('_TOKEN') ? `${value}x` : value,
    ]);
  const other = await startStack({ env: Object.fromEntries(PLATFORMS.flatMap(wrong)) });
  try {
    for (const name of PLATFORMS) {
      await eventually(() =>
        expect(other.server.output).toMatch(new RegExp(`"error".*HOLDPOINT_${name.toUpperCase()}\\w*_TOKEN`)),
      );
    }
    // A notifier tries its token before it answers on the bus.
    await eventually(async () =>
      expect(await new Admin(other).startChatLink()).toMatchObject({
        bots: [],
        problems: PLATFORMS.map((platform) => ({
          platform,
          detail: expect.stringMatching(/HOLDPOINT_\w+_TOKEN/),
        })),
      }),
    );
    const env = { ...cleanEnvironment(), HOLDPOINT_URL: other.url, HOLDPOINT_TOKEN: other.adminToken };
    const { stderr } = await promisify(execFile)(process.execPath, [HOLDPOINT_BIN, 'link'], { env });
    expect(stderr).toContain('telegram cannot be linked. Telegram does not know the token');
    expect(stderr).not.toContain('No chat notifier');
    const agent = await new Admin(other).newAgent();
    expect((await agent.openGate(request())).status).toBe('pending');
    expect(other.server.output).not.toContain(fakes.telegram.env.HOLDPOINT_TELEGRAM_TOKEN);
  } finally {
    await other.stop();
  }
}, 120_000);
