import { eventually } from '@holdpoint/testing';
import { APPROVE } from '../../api.fixture';
import { sql } from '../../servers.fixture';
import { labelsOf, scene } from '../chat.fixture';
import { LONG } from './asks.fixture';
import { flushed } from './chats.fixture';

export function faultsSuite(chats) {
  const { onEach } = chats;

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
      const other = await scene(chats.admin, fake);
      const isCard = ({ kind, chat, body }) =>
        kind === 'send' && chat === me.chat && JSON.stringify(body).includes('make clean');
      const remove = fake.faults.add((request) => (isCard(request) ? { type: 'hold', until } : undefined));
      const gate = await open();
      await me.card(gate, /^Approve$/);
      await chats.admin.decideGate(gate.id, APPROVE);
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
      expect((await chats.admin.getGate(gate.id)).deliveries).toMatchObject([{ status: 'delivered' }]),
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
      return (await sql(chats.stack, statement, [me.chat])).map(({ role }) => role);
    };
    await eventually(async () => {
      expect((await chats.admin.getGate(gate.id)).deliveries).toContainEqual(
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
      expect((await chats.admin.getGate(gate.id)).deliveries).toMatchObject([{ status: 'failed' }]),
    );
    await me.say(`/approve ${gate.id}`);
    expect((await verdictOn(gate)).status).toBe('approved');
    expect(JSON.stringify(await chats.admin.listGateEvents(gate.id))).not.toMatch(/"shownHash":"/);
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
    await chats.admin.decideGate(gate.id, APPROVE);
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
      expect((await chats.admin.getGate(gate.id)).deliveries).toMatchObject([
        { platform: name, status: 'failed' },
      ]),
    );
    await chats.admin.decideGate(gate.id, APPROVE);
    await flushed(await scene(chats.admin, fake));
    expect(fake.requests.slice(before).filter(({ chat }) => chat === me.chat)).toHaveLength(1);
  });
}
