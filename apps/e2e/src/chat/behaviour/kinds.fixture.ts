import { eventually } from '@holdpoint/testing';
import { sql } from '../../servers.fixture';
import { labelsOf } from '../chat.fixture';
import { BROWSERS, options, questions, STORE } from './asks.fixture';

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==',
  'base64',
);

export function kindsSuite(chats) {
  const { onEach } = chats;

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
        return (
          await (await fetch(`${chats.stack.url}/v1/images`, { method: 'POST', headers, body: PNG })).json()
        ).id;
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
      await chats.admin.http('POST', `/v1/gates/${gate.id}/erasure`, { reason: 'Asked for' });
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
    expect((await chats.admin.getTask(gate.task.id)).status).toBe('stopped');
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

  onEach(
    "a task's erasure takes its title, questions and answers out of the chat and the notifier",
    async (s) => {
      const { me, agent, person, newTask, open } = s;
      const task = { ...newTask(), title: 'Ticket of Quibble' };
      const gate = await open({ task });
      await me.card(gate);
      const { id } = await agent.sendMessage(gate.task.id, { text: 'Call Quibble?' });
      await person.sendMessage(gate.task.id, { text: 'Quibble moved', replyTo: id });
      await me.message('Quibble moved');
      await agent.endTask(gate.task.id);
      await chats.admin.eraseTask(gate.task.id, { reason: 'Asked for' });
      await eventually(() => expect(me.messages.filter(({ text }) => text.includes('Quibble'))).toEqual([]));
      const questions = await sql(chats.stack, `SELECT FROM notifier_${s.name}.questions WHERE id = $1`, [
        id,
      ]);
      expect(questions).toEqual([]);
    },
  );
}
