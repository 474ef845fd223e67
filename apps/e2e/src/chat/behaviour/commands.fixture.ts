import { eventually } from '@holdpoint/testing';
import { Account, labelsOf, scene } from '../chat.fixture';
import { LONG } from './asks.fixture';

export function commandsSuite(chats) {
  const { onEach } = chats;

  onEach(
    '/approvals lists what is waiting, and a button brings its card',
    async ({ me, agent, person, open }) => {
      await chats.admin.changePerson(person.name, { agents: [agent.name] });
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
    '/reject --suggest makes an offer, but not on a card that is cut',
    async ({ me, open, statusOf }) => {
      const [gate, long] = [await open(), await open({ ask: LONG })];
      await me.card(gate);
      await me.say(`/reject ${long.id} --suggest '{"dry":true}'`);
      await me.told('only part of this request');
      expect(await statusOf(long)).toBe('pending');
      await me.say(`/reject ${gate.id} --suggest command="make docs" Less`);
      await me.settled(gate, /another call is on offer[^]*command: "make clean" → "make docs"\s+Less/);
    },
  );

  onEach(
    'a task is listed, explained, messaged, stopped and restarted',
    async ({ fake, me, agent, person, open }) => {
      await chats.admin.changePerson(person.name, { agents: [agent.name] });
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
      const { me, open, newTask, verdictOn, statusOf } = await scene(chats.admin, chats.fakes.slack);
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
      await chats.admin.restartTask(first.task.id);
      await me.tap(await me.message(/^Stop$/), 'Stop');
      await eventually(async () => expect((await chats.admin.getTask(first.task.id)).status).toBe('stopped'));
    },
  );

  test.concurrent(
    'slack: a "yes" under a card whose send has had no answer never approves the card before it',
    async () => {
      const { me, open, newTask, statusOf } = await scene(chats.admin, chats.fakes.slack);
      const turn = { task: newTask(), turn: 'one' };
      const first = await open(turn);
      await me.card(first);
      let release;
      const until = new Promise((resolve) => (release = resolve));
      const remove = chats.fakes.slack.faults.add(({ kind, chat }) =>
        kind === 'send' && chat === me.chat ? (remove(), { type: 'hold', until }) : undefined,
      );
      const second = await open(turn);
      await me.reply(await me.card(second), 'yes');
      await me.told('cannot tell which card').finally(release);
      expect([await statusOf(first), await statusOf(second)]).toEqual(['pending', 'pending']);
    },
  );
}
