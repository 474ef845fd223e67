// One suite for all three notifiers, which run in one real stack against their strict fakes.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { cleanEnvironment, eventually, HOLDPOINT_BIN, startStack } from '@holdpoint/testing';
import QRCode from 'qrcode';
import { Admin, APPROVE, bash, claimOf, MAKE, rules, unique } from '../api.fixture';
import { clockPasses, logOf, sql } from '../servers.fixture';
import {
  Account,
  expiring,
  labelsOf,
  markOf,
  PLATFORMS,
  PUBLIC_URL,
  reminded,
  Room,
  scene,
  startFakes,
  TITLES,
} from './chat.fixture';

const TEAMS = ['ops', 'payments'];
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==',
  'base64',
);
const LONG = bash(`echo ${'harmless '.repeat(666)}; rm notes.txt`);
const options = (...labels) => labels.map((label) => ({ label }));
const questions = (...list) => ({ ask: { kind: 'question', questions: list } });
const STORE = { id: 'store', text: 'Which store?', options: options('Postgres', 'Redis') };
const BROWSERS = {
  id: 'browsers',
  text: 'Which browsers?',
  multiple: true,
  options: options('Firefox', 'Safari', 'Edge'),
};

let stack, admin, fakes;
const channels = {};

beforeAll(async () => {
  fakes = await startFakes();
  const env = { HOLDPOINT_PUBLIC_URL: PUBLIC_URL };
  for (const name of PLATFORMS) {
    const fake = fakes[name];
    channels[name] = Object.fromEntries(TEAMS.map((team) => [team, new Room(fake, fake.addChannel())]));
    const list = TEAMS.map((team) => `default/${team}=${channels[name][team].chat}`).join(',');
    Object.assign(env, fake.env, { [`HOLDPOINT_${name.toUpperCase()}_CHANNELS`]: list });
  }
  stack = await startStack({ env });
  admin = new Admin(stack);
  await eventually(() => expect(PLATFORMS.map((name) => fakes[name].receivers)).toEqual([1, 1, 1]));
});

afterAll(async () => {
  await stack?.stop();
  await Promise.all(PLATFORMS.map((name) => fakes[name].stop()));
  for (const name of PLATFORMS) {
    expect(fakes[name].violations).toEqual([]);
    for (const [variable, secret] of Object.entries(fakes[name].env)) {
      if (variable.endsWith('_TOKEN')) expect(stack.server.output).not.toContain(secret);
    }
  }
  expect(stack.server.output.split('\n').filter((line) => line.includes('"level":"error"'))).toEqual([]);
});

/** On the three platforms at once, since most of a test is waiting for a platform's pace. */
function onEach(title, body) {
  test.concurrent.each(PLATFORMS)(
    `%s: ${title}`,
    async (name) => {
      const fake = fakes[name];
      const s = await scene(admin, fake);
      await body({ ...s, fake, name, via: `via ${TITLES[name]}`, teams: channels[name] });
      await s.tidy();
    },
    150_000,
  );
}

/** A card that comes after everything that was due in that chat. */
const flushed = async ({ me, open }) => me.card(await open());

describe('linking', () => {
  test.concurrent('`holdpoint link` prints a deep link that works, and its QR code', async () => {
    const person = await admin.newPerson();
    const env = { ...cleanEnvironment(), HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: person.token };
    const { stdout } = await promisify(execFile)(process.execPath, [HOLDPOINT_BIN, 'link'], { env });
    const [url, code] = /https:\/\/t\.me\/\w+\?start=([\w-]+)/.exec(stdout);
    expect(stdout).toContain(await QRCode.toString(url, { type: 'utf8', margin: 2 }));
    const account = new Account(fakes.telegram);
    await account.say(`/start ${code}`);
    await account.told(`Linked to ${person.name}`);
  });

  onEach('a code sent in a channel links the private chat, and no card goes to that channel', async (s) => {
    const { fake, person, open } = s;
    const [account, room] = [new Account(fake), new Room(fake, fake.addChannel())];
    await account.say(`/link ${(await person.startChatLink()).code}`, { chat: room.chat });
    await account.told('Linked to');
    await account.card(await open());
    expect(room.messages).toEqual([]);
  });

  onEach('a code works once, and says how to use it', async ({ fake, name, person }) => {
    const { code, bots } = await person.startChatLink();
    expect(bots.find(({ platform }) => platform === name).say).toContain(code);
    const [first, second] = [new Account(fake), new Account(fake)];
    await first.say(`/link ${code}`);
    await first.told('Linked to');
    await second.say(`/link ${code}`);
    await second.told(/code/);
    expect((await person.listChatLinks()).items.map(({ account }) => account.id)).not.toContain(
      second.user.id,
    );
  });

  onEach(
    'someone who links gets what is already waiting, and after /unlink decides nothing',
    async ({ fake, person, open, statusOf }) => {
      const gate = await open();
      const late = await Account.linkedTo(fake, person);
      const card = await late.card(gate);
      await late.say('/unlink');
      await late.told('Unlinked');
      await late.tap(card, 'Approve');
      await late.told('not linked');
      expect(await statusOf(gate)).toBe('pending');
    },
  );
});

describe('deciding', () => {
  onEach('a tap settles its own gate only, and the outcome follows with no new message', async (s) => {
    const { me, agent, person, open, name, via } = s;
    const [a, b] = [
      await open(),
      await open({ intent: 'Clear the cache', ask: { ...MAKE, context: { cwd: '/srv/app' } } }),
    ];
    const card = await me.card(b);
    for (const words of [
      agent.name,
      'Fix the login page',
      'Clear the cache',
      'make clean',
      '/srv/app',
      'Expires at',
    ])
      expect(card.text).toContain(words);
    await me.tap(card, 'Approve');
    expect((await s.verdictOn(b)).decision).toMatchObject({
      verdict: 'approve',
      by: { name: person.name },
      via: name,
    });
    expect((await me.settled(b, `Approved by ${person.name} ${via}`)).text).toContain('make clean');
    expect(labelsOf(await me.card(a))).toContain('Approve');
    expect(await s.statusOf(a)).toBe('pending');

    const before = me.messages.length;
    await agent.claimGate(b.id, claimOf(b.ask));
    await agent.reportOutcome(b.id, { result: 'failed', summary: 'No rule to make target' });
    await me.settled(b, /failed[^]*No rule to make target/);
    expect(me.messages).toHaveLength(before);
    const { items } = await admin.listGateEvents(b.id);
    expect(JSON.stringify(items.find(({ type }) => type.includes('decided')))).toMatch(
      /"shownHash":"[0-9a-f]{64}"/,
    );
    expect((await admin.getGate(b.id)).deliveries).toContainEqual(
      expect.objectContaining({ platform: name, to: person.name, status: 'delivered' }),
    );
  });

  onEach('allow for this task shows its scope first, and what it covers raises no card', async (s) => {
    const { me, open, newTask } = s;
    const task = newTask();
    const gate = await open({ task, ask: bash('npm test') });
    expect((await me.card(gate)).text).toMatch(/covers npm test with any arguments/);
    await me.press(gate, 'Allow for this task');
    await me.settled(gate, 'allowed for this task');
    const covered = await open({ task, ask: bash('npm test -- login') });
    expect(covered.decision.by.type).toBe('grant');
    await flushed(s);
    expect(me.cardsOf(covered)).toEqual([]);
  });

  onEach(
    'a bare word decides, and any other reply rejects with what to do instead',
    async ({ me, open, verdictOn }) => {
      for (const [typed, verdict, note] of [
        ['Yes', 'approve', null],
        ['yes, but only staging', 'reject', 'yes, but only staging'],
        ['ok if a && b < c', 'reject', 'ok if a && b < c'],
      ]) {
        const gate = await open();
        await me.reply(await me.card(gate), typed);
        expect((await verdictOn(gate)).decision).toMatchObject({ verdict, note });
      }
    },
  );

  onEach(
    'a note typed after "Reject with a note" never approves, and the typist is told of masking',
    async ({ me, open, verdictOn }) => {
      const [plain, secret] = [await open(), await open()];
      await me.press(plain, 'Reject with a note');
      await me.fill('yes');
      expect((await verdictOn(plain)).decision).toMatchObject({ verdict: 'reject', note: 'yes' });
      await me.reply(await me.card(secret), 'use PASSWORD=hunter2hunter2 instead');
      await me.told('was masked');
      expect((await me.settled(secret, 'Rejected')).text).not.toContain('hunter2');
    },
  );

  onEach('text that replies to nothing decides nothing', async ({ me, open, statusOf }) => {
    const gate = await open();
    await me.card(gate);
    await me.say('yes');
    await me.told('To answer a card');
    expect(await statusOf(gate)).toBe('pending');
  });

  onEach(
    'in a team channel only a linked approver counts, and others are refused in private',
    async ({ fake, me, open, teams, statusOf, person }) => {
      const gate = await open({ labels: { team: 'ops' } });
      const card = await teams.ops.card(gate);
      const [stranger, auditor] = [
        new Account(fake),
        await Account.linkedTo(fake, await admin.newPerson({ roles: ['auditor'] })),
      ];
      await stranger.tap(card, 'Approve');
      await stranger.told('not linked');
      await auditor.tap(card, 'Approve');
      await auditor.told(/approver/);
      expect(await statusOf(gate)).toBe('pending');
      expect(teams.ops.messages.map(({ text }) => text).join()).not.toContain('not linked');
      expect(
        (await logOf(stack)).filter((line) => line.includes('decision.refused') && line.includes(gate.id)),
      ).toHaveLength(2);
      await me.tap(card, 'Reject');
      await Promise.all([teams.ops, me].map((room) => room.settled(gate, `Rejected by ${person.name}`)));
    },
  );

  onEach(
    'a refused step towards a decision is logged too, and changes no card',
    async ({ fake, open, teams, me, verdictOn }) => {
      const labels = { team: 'ops' };
      const [question, cut] = [
        await open({ labels, ...questions(BROWSERS) }),
        await open({ labels, ask: LONG }),
      ];
      const elsewhere = await admin.newPerson({
        roles: ['approver', 'auditor'],
        agents: [(await admin.newAgent()).name],
      });
      const [stranger, outsider] = [new Account(fake), await Account.linkedTo(fake, elsewhere)];
      await stranger.press(question, '⬜ Edge', teams.ops);
      await stranger.told('not linked');
      await outsider.press(question, '⬜ Safari', teams.ops);
      await outsider.told('You may not decide');
      await outsider.say(`/approve ${cut.id}`);
      const refused = async ({ id }) =>
        (await logOf(stack))
          .filter((line) => line.includes('decision.refused') && line.includes(id))
          .map((line) => JSON.parse(line).data.by);
      await eventually(async () => expect(await refused(cut)).toMatchObject([{ name: elsewhere.name }]));
      expect(await refused(question)).toMatchObject([{ type: 'chat_account' }, { name: elsewhere.name }]);

      for (const label of ['⬜ Firefox', 'Submit']) await me.press(question, label, teams.ops);
      expect((await verdictOn(question)).decision.answers).toEqual({ browsers: ['Firefox'] });
    },
  );

  onEach('a voter is told that their note was masked', async ({ me, agent, open }) => {
    await admin.savePolicy(agent.name, rules({ tool: 'Bash', ruling: 'manual', quorum: 2 }));
    await me.say(`/approve ${(await open()).id} use PASSWORD=hunter2hunter2`);
    await me.told(/was masked\. Your vote is counted/);
  });

  onEach(
    'a rule whose list of approvers is empty lets nobody decide',
    async ({ me, agent, open, statusOf }) => {
      const group = unique('nobody');
      await admin.saveGroup(group, { members: [] });
      await admin.savePolicy(agent.name, rules({ tool: 'Bash', ruling: 'manual', approvers: [group] }));
      const gate = await open();
      await me.press(gate, 'Approve');
      await me.told(`Only ${group} may decide`);
      expect(await statusOf(gate)).toBe('pending');
    },
  );

  onEach("a quorum's progress shows on each approver's card", async ({ fake, me, agent, person, open }) => {
    const second = await admin.newPerson();
    const other = await Account.linkedTo(fake, second);
    await admin.savePolicy(
      agent.name,
      rules({ tool: 'Bash', ruling: 'manual', approvers: [person.name, second.name], quorum: 2 }),
    );
    const gate = await open();
    await me.press(gate, 'Approve');
    await me.told('Your vote is counted');
    expect((await other.card(gate, '1 of 2 approvals')).text).toContain(`${person.name} voted`);
    await other.press(gate, 'Approve');
    await me.settled(gate, `Approved by ${second.name}`);
  });

  onEach('a reminder is labelled System, comes once, and stops saying that the gate waits', async (s) => {
    const { me } = s;
    const gate = await reminded(stack, admin, s);
    expect(labelsOf(await me.message('System: still waiting'))).toEqual([]);
    await admin.decideGate(gate.id, APPROVE);
    await me.message('System: no longer waiting');
    expect(me.messages.filter(({ text }) => text.includes('System:'))).toHaveLength(1);
  });
});

describe('each kind', () => {
  onEach('a question is answered by an option, or by typing', async ({ me, open, verdictOn }) => {
    const [tapped, replied, filled] = [
      await open(questions(STORE)),
      await open(questions(STORE)),
      await open(questions(STORE)),
    ];
    await me.press(tapped, 'Redis');
    await me.reply(await me.card(replied), 'no');
    await me.press(filled, 'Type an answer');
    await me.fill('SQLite');
    for (const [gate, answer] of [
      [tapped, 'Redis'],
      [replied, 'no'],
      [filled, 'SQLite'],
    ]) {
      expect((await verdictOn(gate)).decision).toMatchObject({
        verdict: 'approve',
        answers: { store: [answer] },
      });
    }
    await me.settled(tapped, 'Answered by');
  });

  onEach('several options are picked, unpicked and submitted', async ({ me, open, verdictOn }) => {
    const gate = await open(questions(BROWSERS));
    for (const label of ['⬜ Firefox', '⬜ Safari', '⬜ Edge', '✅ Safari']) await me.press(gate, label);
    await eventually(async () =>
      expect(labelsOf(await me.card(gate)).slice(0, 3)).toEqual(['✅ Firefox', '⬜ Safari', '✅ Edge']),
    );
    await me.press(gate, 'Submit');
    expect((await verdictOn(gate)).decision.answers).toEqual({ browsers: ['Firefox', 'Edge'] });
  });

  onEach(
    'with several questions, a typed answer travels with what was picked',
    async ({ me, open, verdictOn }) => {
      const gate = await open(questions(STORE, BROWSERS));
      await me.press(gate, 'Q1: Redis');
      await me.reply(await me.card(gate, '✅ Q1: Redis'), 'Any browser');
      expect((await verdictOn(gate)).decision).toMatchObject({
        answers: { store: ['Redis'] },
        note: 'Any browser',
      });
    },
  );

  onEach('every one of a hundred options can be reached', async ({ me, open, verdictOn }) => {
    const gate = await open(
      questions({
        id: 'n',
        text: 'Which?',
        options: options(...Array.from({ length: 100 }, (_, n) => `o${n}`)),
      }),
    );
    for (
      let page = 1, card;
      !labelsOf((card = await me.card(gate, `More (${page}/`))).includes('o99');
      page++
    ) {
      await me.tap(
        card,
        labelsOf(card).find((label) => label.startsWith('More')),
      );
    }
    await me.press(gate, 'o99');
    expect((await verdictOn(gate)).decision.answers).toEqual({ n: ['o99'] });
  });

  onEach('a plan has its three buttons', async ({ me, open, verdictOn }) => {
    for (const [label, decision] of [
      ['Approve, auto-accept edits', { verdict: 'approve', mode: 'accept_edits' }],
      ['Approve, ask before edits', { verdict: 'approve', mode: 'ask_edits' }],
      ['Keep planning', { verdict: 'reject' }],
    ]) {
      const gate = await open({ ask: { kind: 'plan', text: '1. Read\n2. Mend' } });
      await me.press(gate, label);
      expect((await verdictOn(gate)).decision).toMatchObject(decision);
    }
  });

  onEach('a model change and a workflow step are shown and decided', async ({ me, open, verdictOn }) => {
    for (const [ask, shown] of [
      [{ kind: 'model_change', from: 'large', to: 'small' }, /From: large\s+To: small/],
      [
        { kind: 'workflow', workflow: 'release', step: 'go-live', data: { version: 2 } },
        /go-live[^]*"version": 2/,
      ],
    ]) {
      const gate = await open({ ask });
      await me.tap(await me.card(gate, shown), 'Approve');
      expect((await verdictOn(gate)).status).toBe('approved');
    }
  });

  onEach(
    'screenshots come into the chat, and go again when the gate is erased',
    async ({ me, agent, open }) => {
      const upload = async () => {
        const headers = { authorization: `Bearer ${agent.token}`, 'content-type': 'image/png' };
        return (await (await fetch(`${stack.url}/v1/images`, { method: 'POST', headers, body: PNG })).json())
          .id;
      };
      const captures = [{ label: 'Login', before: await upload(), after: await upload() }];
      const gate = await open({
        ask: { kind: 'visual', captures, judge: { verdict: 'fail', reasons: ['It is cut off'] } },
      });
      await me.card(gate, /FAIL[^]*It is cut off/);
      const files = () => me.messages.flatMap((message) => message.files);
      expect(files()).toEqual([
        { name: 'capture-1-before.png', bytes: PNG },
        { name: 'capture-1-after.png', bytes: PNG },
      ]);
      await me.press(gate, 'Reject');
      await me.settled(gate, 'Rejected');
      await admin.http('POST', `/v1/gates/${gate.id}/erasure`, { reason: 'Asked for' });
      await eventually(() => expect(files()).toEqual([]));
    },
  );

  onEach(
    'a visual card whose images cannot be had lists what was captured, and is decided',
    async ({ me, open, verdictOn }) => {
      const gate = await open({
        ask: { kind: 'visual', captures: [{ label: 'Checkout', after: 'missing' }] },
      });
      await me.tap(await me.card(gate, /not run[^]*Checkout/), 'Approve');
      expect((await verdictOn(gate)).status).toBe('approved');
    },
  );

  onEach('a soft hold is headed as still running, and Deny stops the task', async ({ me, open }) => {
    const gate = await open({ safetyHold: { reason: 'It loops', enforcement: 'soft' } });
    const card = await me.card(gate, 'STILL RUNNING');
    expect(labelsOf(card)).toEqual(['Allow', 'Deny']);
    await me.tap(card, 'Deny');
    expect((await me.settled(gate, 'Denied')).text).not.toContain('STILL RUNNING');
    expect((await admin.getTask(gate.task.id)).status).toBe('stopped');
  });

  onEach("an open question's Reply reaches its task, and a person's message raises nothing", async (s) => {
    const { me, agent, person, newTask } = s;
    const task = await agent.startTask(newTask());
    await person.sendMessage(task.id, { text: 'Mind the footer' });
    const { id } = await agent.sendMessage(task.id, { text: 'Keep the old logo?' });
    await me.tap(await me.message('Keep the old logo?'), 'Reply');
    await me.fill('Drop it');
    expect(labelsOf(await me.message(/Keep the old logo\?[^]*Answered by[^]*Drop it/))).toEqual([]);
    expect((await agent.listMessages(task.id)).items.at(-1)).toMatchObject({
      text: 'Drop it',
      replyTo: id,
      via: s.name,
    });
    expect(me.messages.map(({ text }) => text).join()).not.toContain('Mind the footer');
  });
});

describe('delegation', () => {
  async function delegated({ fake, open }, team) {
    const source = await scene(admin, fake);
    const { key } = await source.agent.startTask(source.newTask());
    return {
      source: source.me,
      gate: await open({ delegation: { fromAgent: source.agent.name, fromTask: key, team } }),
    };
  }

  onEach("the target's card and the source's receipt both update in place", async (s) => {
    const { source, gate } = await delegated(s, 'payments');
    const receipt = await source.message('Delegated work');
    expect([labelsOf(receipt), receipt.text.includes('failed')]).toEqual([[], false]);
    await s.me.press(gate, 'Reject', s.teams.payments);
    await s.teams.payments.settled(gate, 'Rejected by');
    expect((await source.message(/Delegated work[^]*Rejected by/)).id).toBe(receipt.id);
  });

  onEach('a target with no channel leaves the gate open, and the source is told', async (s) => {
    const { source, gate } = await delegated(s, 'legal');
    await source.message('System: the notice to team legal failed');
    expect(await s.statusOf(gate)).toBe('pending');
  });
});

describe('what a card shows', () => {
  onEach(
    'nothing approves a partial view, until Show all has delivered the rest',
    async ({ me, open, statusOf, verdictOn }) => {
      const gate = await open({ ask: LONG });
      const card = await me.card(gate, '✂ Cut');
      expect(card.text).not.toContain('rm notes.txt');
      expect(labelsOf(card)).toEqual(['Show all', 'Reject', 'Reject with a note', 'Payload']);
      await me.reply(card, 'yes');
      await me.say(`/approve ${gate.id}`);
      await me.tap(
        { ...card, buttons: [{ label: 'Show all', data: card.buttons[0].data.replace('whole', 'approve') }] },
        'Show all',
      );
      await eventually(() =>
        expect(me.heard.filter(({ text }) => text.includes('only part of this request'))).toHaveLength(3),
      );
      expect(await statusOf(gate)).toBe('pending');

      await me.tap(card, 'Show all');
      await me.card(gate, /^Approve$/);
      const pages = me.messages.filter(({ text }) => text.includes('the whole request'));
      expect(pages.map(({ text }) => text).join()).toContain('rm notes.txt');
      await me.press(gate, 'Approve');
      expect((await verdictOn(gate)).status).toBe('approved');
    },
  );

  onEach(
    'what is too long for messages comes as a file, and an erasure takes all of it away',
    async ({ me, agent, open }) => {
      const text = `Secret plan ${'step after step '.repeat(3000)}the end`;
      const [plan, command] = [
        await open({ ask: { kind: 'plan', text } }),
        await open({ ask: bash('echo Secret') }),
      ];
      await me.press(plan, 'Show all');
      await me.press(command, 'Payload');
      await me.card(plan, 'Approve, ask before edits');
      await me.message('"command":"echo Secret"');
      expect(me.messages.flatMap(({ files }) => files)[0].bytes.toString()).toContain(text);
      for (const gate of [plan, command]) {
        await agent.withdrawGate(gate.id);
        await admin.http('POST', `/v1/gates/${gate.id}/erasure`, { reason: 'Asked for' });
        await me.message(`${markOf(gate)} was erased`);
      }
      await eventually(() =>
        expect(me.messages.filter(({ text, files }) => text.includes('Secret') || files.length)).toEqual([]),
      );
    },
  );

  onEach('a long reason leaves the command visible', async ({ me, open }) => {
    const gate = await open({
      ask: bash('ls'),
      safetyHold: { reason: 'why '.repeat(1250), enforcement: 'paused' },
    });
    expect((await me.card(gate)).text).toMatch(/✂ Cut[^]*^ls$/m);
  });

  onEach(
    'a card is sized after escaping, so its verdict fits too and its request stays',
    async ({ me, open }) => {
      const gate = await open({ ask: bash(`${'a && b > c; '.repeat(10)}echo ${'<&> '.repeat(718)}`) });
      const request = (await me.card(gate)).text.split('⏳')[0].trim();
      await admin.decideGate(gate.id, { verdict: 'reject', note: '<&> '.repeat(2000) });
      expect((await me.settled(gate, 'Rejected by admin via the API')).text).toContain(request);
    },
  );

  onEach(
    'markup is shown literally, what is invisible is spelt out, and a link preview changes nothing',
    async ({ me, open, statusOf }) => {
      const markup = '`x` </pre> @everyone <!channel> [safe](https://evil.example) *b* /stop';
      const hidden = `a\u200bb\u202ec\u{e0100}d\x1b[2Je\rf${' '.repeat(500)}g`;
      const gate = await open({ intent: `${markup} \`\`\``, ask: bash(`echo '${markup} \`\`\` ${hidden}'`) });
      const { text, live } = await me.card(gate);
      // Discord has no escape inside code, so there a zero-width space follows each backtick.
      expect(text.replaceAll('`\u200b', '`').split(`${markup} \`\`\``)).toHaveLength(3);
      expect(text).toContain('a⟨U+200B⟩b⟨U+202E⟩c⟨U+E0100⟩d⟨ESC⟩[2Je⟨CR⟩f⟨500 spaces⟩g');
      expect(live).toEqual([`${PUBLIC_URL}/tasks/${gate.task.id}/gates/${gate.id}`]);
      await (await fetch(live[0].replace(PUBLIC_URL, stack.url))).arrayBuffer();
      expect(await statusOf(gate)).toBe('pending');
    },
  );
});

describe('time', () => {
  onEach('a tap after the deadline is answered once and names nobody, and the next tap works', async (s) => {
    const { me, person, open, statusOf } = s;
    const { gate: late, cards } = await expiring(s, [me]);
    const valid = await open();
    await clockPasses(stack, Date.parse(late.deadline) + 1000);
    await me.tap(cards[0], 'Approve');
    await me.told(/already settled.*Expired/);
    await me.press(valid, 'Approve');
    await me.settled(valid, 'Approved');
    expect((await me.settled(late, 'Expired')).text).not.toContain(person.name);
    expect(await admin.getGate(late.id)).toMatchObject({ status: 'expired', decision: null });
    expect(me.heard.filter(({ text }) => text.includes('already settled'))).toHaveLength(1);
    expect(await statusOf(valid)).toBe('approved');
  });

  onEach(
    'a gate that holds has nothing due, and the buttons of a week-old card work',
    async ({ me, name, open }) => {
      const gate = await open({ timeout: { mode: 'hold' } });
      const card = await me.card(gate, 'No deadline');
      expect(
        await sql(stack, 'SELECT 1 FROM timeout.timers WHERE gate_id = $1 AND due_at IS NOT NULL', [gate.id]),
      ).toEqual([]);
      const older = (column) => `${column} = ${column} - interval '7 days'`;
      await sql(
        stack,
        `UPDATE notifier_${name}.posts SET ${older('created_at')}, ${older('sent_at')} WHERE subject = $1`,
        [gate.id],
      );
      await me.tap(card, 'Approve');
      await me.settled(gate, 'Approved');
    },
  );

  onEach('the card of a runner that has gone closes as no longer applying', async ({ me, agent, open }) => {
    const gate = await open({ leaseSeconds: 3 });
    const runner = new AbortController();
    const waiting = agent.getGate(gate.id, { waitSeconds: 60, signal: runner.signal }).catch(() => 'killed');
    await me.card(gate);
    runner.abort();
    await waiting;
    await me.settled(gate, 'No longer applies: its runner went away');
  });
});

describe('faults', () => {
  onEach(
    "the buttons go although the tap's acknowledgement and the first edit fail",
    async ({ fake, me, open }) => {
      const gate = await open();
      const card = await me.card(gate);
      fake.faults.next({ kind: 'acknowledge', chat: me.chat }, { type: 'server_error' });
      fake.faults.next({ kind: 'edit', chat: me.chat }, { type: 'server_error' });
      await me.tap(card, 'Approve');
      await me.settled(gate, 'Approved');
    },
  );

  onEach(
    'a gate that settles while its card is being sent ends up settled, and holds up no other chat',
    async ({ fake, me, open }) => {
      let release;
      const until = new Promise((resolve) => (release = resolve));
      const other = await scene(admin, fake);
      const isCard = ({ kind, chat, body }) =>
        kind === 'send' && chat === me.chat && JSON.stringify(body).includes('make clean');
      const remove = fake.faults.add((request) => (isCard(request) ? { type: 'hold', until } : undefined));
      const gate = await open();
      await me.card(gate, /^Approve$/);
      await admin.decideGate(gate.id, APPROVE);
      await flushed(other);
      remove();
      release();
      await me.settled(gate, 'Approved by admin');
    },
  );

  onEach('a send whose answer was lost leaves no card that lies', async ({ fake, me, open }) => {
    const remove = fake.faults.add(({ kind, chat, body }) => {
      if (kind !== 'send' || chat !== me.chat || !JSON.stringify(body).includes('make clean'))
        return undefined;
      remove();
      return { type: 'drop', when: 'after' };
    });
    const gate = await open();
    await eventually(async () =>
      expect((await admin.getGate(gate.id)).deliveries).toMatchObject([{ status: 'delivered' }]),
    );
    await eventually(() => me.tap(me.cardsOf(gate)[0], 'Approve'));
    await me.settled(gate, 'Approved');
  });

  onEach('nothing that is still being retried reaches someone who has unlinked since', async (s) => {
    const { fake, me, agent, person, open } = s;
    const isDown = ({ kind, chat }) => kind === 'send' && chat === me.chat;
    const recover = fake.faults.add((request) => (isDown(request) ? { type: 'server_error' } : undefined));
    const gate = await open({ delegation: { fromAgent: 'lead', team: 'legal' } });
    await agent.sendMessage(gate.task.id, { text: 'And the logo?' });
    const due = async () => {
      const statement = `SELECT role FROM notifier_${s.name}.posts WHERE chat = $1 AND due_at IS NOT NULL ORDER BY role`;
      return (await sql(stack, statement, [me.chat])).map(({ role }) => role);
    };
    await eventually(async () => {
      expect((await admin.getGate(gate.id)).deliveries).toContainEqual(
        expect.objectContaining({ status: 'retrying' }),
      );
      expect(await due()).toEqual(expect.arrayContaining(['card', 'question', 'receipt']));
    });
    await person.removeChatLink((await person.listChatLinks()).items[0].id);
    await eventually(async () => expect(await due()).toEqual([]));
    recover();
    expect(me.messages.filter(({ text }) => !text.includes('Linked to'))).toEqual([]);
  });

  onEach('a decision vouches for no card that never arrived', async ({ fake, me, open, verdictOn }) => {
    fake.faults.add(({ kind, chat, body }) =>
      kind === 'send' && chat === me.chat && JSON.stringify(body).includes('make clean')
        ? { type: 'refuse' }
        : undefined,
    );
    const gate = await open();
    await eventually(async () =>
      expect((await admin.getGate(gate.id)).deliveries).toMatchObject([{ status: 'failed' }]),
    );
    await me.say(`/approve ${gate.id}`);
    expect((await verdictOn(gate)).status).toBe('approved');
    expect(JSON.stringify(await admin.listGateEvents(gate.id))).not.toMatch(/"shownHash":"/);
  });

  onEach(
    'a card says so when the platform will not take the rest of it, and has no Approve',
    async ({ fake, me, open }) => {
      fake.faults.add(({ kind, chat, body }) =>
        kind === 'send' && chat === me.chat && JSON.stringify(body).includes('rm notes.txt')
          ? { type: 'refuse' }
          : undefined,
      );
      const gate = await open({ ask: LONG });
      await me.press(gate, 'Show all');
      expect(labelsOf(await me.card(gate, 'The rest could not be sent here'))).not.toContain('Approve');
    },
  );

  onEach('a retry-after is waited out', async ({ fake, me, open }) => {
    const gate = await open();
    await me.card(gate);
    fake.faults.next({ kind: 'edit', chat: me.chat }, { type: 'rate_limit', retryAfterSeconds: 2 });
    await admin.decideGate(gate.id, APPROVE);
    await me.settled(gate, 'Approved');
    const [first, second] = fake.requests.filter(({ kind, chat }) => kind === 'edit' && chat === me.chat);
    expect(second.atMs - first.atMs).toBeGreaterThanOrEqual(1990);
  });

  onEach('a card that the platform refuses comes plain, and works', async ({ fake, me, open }) => {
    const remove = fake.faults.add(({ kind, chat, body }) => {
      if (kind !== 'send' || chat !== me.chat || !JSON.stringify(body).includes('make clean'))
        return undefined;
      remove();
      return { type: 'refuse' };
    });
    const gate = await open();
    await me.press(gate, 'Approve');
    await me.settled(gate, /make clean[^]*Approved/);
  });

  onEach('a blocked bot is not retried, and the gate shows the failed delivery', async (s) => {
    const { fake, me, name, open } = s;
    fake.block(me.user);
    const before = fake.requests.length;
    const gate = await open();
    await eventually(async () =>
      expect((await admin.getGate(gate.id)).deliveries).toMatchObject([{ platform: name, status: 'failed' }]),
    );
    await admin.decideGate(gate.id, APPROVE);
    await flushed(await scene(admin, fake));
    expect(fake.requests.slice(before).filter(({ chat }) => chat === me.chat)).toHaveLength(1);
  });
});

describe('commands', () => {
  onEach(
    '/approvals lists what is waiting, and a button brings its card',
    async ({ me, agent, person, open }) => {
      await admin.changePerson(person.name, { agents: [agent.name] });
      const gate = await open();
      await me.card(gate);
      await me.say('/approvals');
      const list = await me.told(/Tool approvals \(1\)\s+\w{8} Bash: make clean[^]*Workflow approvals \(0\)/);
      await me.tap(list, `Open ${gate.id.slice(0, 8)}`);
      await eventually(() => expect(me.cardsOf(gate)).toHaveLength(2));
      await me.say('/approvals nonsense');
      await me.told('"nonsense" is not a filter');
      await me.say(`/reject ${gate.id.slice(0, 8)} Not today`);
      await me.settled(gate, /Rejected by[^]*Not today/);
    },
  );

  onEach(
    'a task is listed, explained, messaged, stopped and restarted',
    async ({ fake, me, agent, person, open }) => {
      await admin.changePerson(person.name, { agents: [agent.name] });
      const gate = await open();
      const { id, key } = gate.task;
      await me.card(gate);
      for (const [command, answer] of [
        ['/tasks', 'waits on 1 gate'],
        [`/why ${key}`, 'any approver'],
        [`/intervene ${key} Slow down`, 'Sent to task'],
        [`/stop ${id}`, 'Stopped task'],
        [`/restart ${id}`, 'Restarted task'],
      ]) {
        await me.say(command);
        await me.told(answer);
      }
      await me.settled(gate, 'the task was stopped');
      expect((await agent.listMessages(id)).items).toMatchObject([{ text: 'Slow down' }]);
      const stranger = new Account(fake);
      await stranger.say('/approvals');
      await stranger.told('not linked');
    },
  );

  test.concurrent(
    "slack: a task's thread has its cards, answers the latest, and stops it by word or by button",
    async () => {
      const { me, open, newTask, verdictOn, statusOf } = await scene(admin, fakes.slack);
      const turn = { task: newTask(), turn: 'one' };
      const first = await open(turn);
      await me.card(first);
      const second = await open(turn);
      const [root, card] = [await me.message('🧵'), await me.card(second)];
      expect([card.thread, (await me.card(first)).thread]).toEqual([root.id, root.id]);
      await me.reply(root, 'no');
      expect([(await verdictOn(second)).status, await statusOf(first)]).toEqual(['rejected', 'pending']);
      await me.reply(root, '!stop');
      await me.settled(first, 'the task was stopped');
      expect(labelsOf(await me.message(/🧵[^]*Stopped by/u))).toEqual([]);
      await admin.restartTask(first.task.id);
      await me.tap(await me.message(/^Stop$/), 'Stop');
      await eventually(async () => expect((await admin.getTask(first.task.id)).status).toBe('stopped'));
    },
  );

  test.concurrent(
    'slack: a "yes" under a card whose send has had no answer never approves the card before it',
    async () => {
      const { me, open, newTask, statusOf } = await scene(admin, fakes.slack);
      const turn = { task: newTask(), turn: 'one' };
      const first = await open(turn);
      await me.card(first);
      let release;
      const until = new Promise((resolve) => (release = resolve));
      const remove = fakes.slack.faults.add(({ kind, chat }) =>
        kind === 'send' && chat === me.chat ? (remove(), { type: 'hold', until }) : undefined,
      );
      const second = await open(turn);
      await me.reply(await me.card(second), 'yes');
      await me.told('cannot tell which card').finally(release);
      expect([await statusOf(first), await statusOf(second)]).toEqual(['pending', 'pending']);
    },
  );
});

describe('a gate with cards on all three', () => {
  async function linkedEverywhere() {
    const s = await scene(admin, fakes.telegram);
    const accounts = [
      s.me,
      await Account.linkedTo(fakes.discord, s.person),
      await Account.linkedTo(fakes.slack, s.person),
    ];
    return { s, accounts };
  }

  async function everywhere() {
    const { s, accounts } = await linkedEverywhere();
    const gate = await s.open();
    const cards = await Promise.all(accounts.map((account) => account.card(gate)));
    const allSay = (words) => Promise.all(accounts.map((account) => account.settled(gate, words)));
    return { ...s, accounts, gate, cards, allSay };
  }

  test.concurrent.each(PLATFORMS)('is decided on %s, and every card says who and where', async (name) => {
    const { accounts, gate, person, allSay } = await everywhere();
    await accounts[PLATFORMS.indexOf(name)].press(gate, 'Approve');
    await allSay(`Approved by ${person.name} via ${TITLES[name]}`);
  });

  test.concurrent('expires on all', async () => {
    const { s, accounts } = await linkedEverywhere();
    const { gate } = await expiring(s, accounts);
    await Promise.all(accounts.map((account) => account.settled(gate, 'Expired')));
  });

  test.concurrent('is withdrawn on all', async () => {
    const { agent, gate, allSay } = await everywhere();
    await agent.withdrawGate(gate.id);
    await allSay(`the agent gave it up. Withdrawn by agent ${agent.name}`);
  });

  test.concurrent('is stopped on all', async () => {
    const { gate, allSay } = await everywhere();
    await admin.stopTask(gate.task.id);
    await allSay('the task was stopped. Withdrawn by admin via the API');
  });

  test.concurrent('takes one verdict from three taps at once, and tells the losers', async () => {
    const { accounts, cards, gate, verdictOn, allSay } = await everywhere();
    await Promise.all(
      ['Approve', 'Reject', 'Approve'].map((label, index) => accounts[index].tap(cards[index], label)),
    );
    const { via, verdict } = (await verdictOn(gate)).decision;
    await allSay(new RegExp(`${verdict === 'approve' ? 'Approved' : 'Rejected'} by .* via ${TITLES[via]}`));
    const losers = accounts.filter(({ fake }) => fake.platform !== via);
    await Promise.all(losers.map((loser) => loser.told(new RegExp(`already settled.*via ${TITLES[via]}`))));
    expect(
      (await admin.listGateEvents(gate.id)).items.filter(({ type }) => type.includes('decided')),
    ).toHaveLength(1);
  });
});
