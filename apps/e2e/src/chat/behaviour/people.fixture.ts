import { APPROVE, rules, unique } from '../../api.fixture';
import { Account, markOf } from '../chat.fixture';

export function peopleSuite(chats) {
  const { onEach } = chats;
  const ruled = ({ name }, terms) =>
    chats.admin.savePolicy(name, rules({ tool: 'Bash', ruling: 'manual', ...terms }));

  /** An admin hears of every stuck gate, so each is a person for one test only. */
  async function withAdmin(fake, work) {
    const admin = await chats.admin.newPerson({ roles: ['admin'] });
    await work(await Account.linkedTo(fake, admin), admin).finally(() =>
      chats.admin.removePerson(admin.name),
    );
  }

  onEach('admins are told when a gate becomes stuck, also one who has its card, and can reject it', (s) =>
    withAdmin(s.fake, async (told, admin) => {
      const leaver = await chats.admin.newPerson();
      await ruled(s.agent, { approvers: [leaver.name] });
      const [unseen, own] = [
        await s.open(),
        await s.open({ task: { key: unique('task'), owner: admin.name } }),
      ];
      await Promise.all([s.me.card(unseen), told.card(own)]);
      expect(told.cardsOf(unseen)).toEqual([]);

      await chats.admin.removePerson(leaver.name);
      await told.card(unseen, new RegExp(`Stuck.*${leaver.name}`));
      await told.message(new RegExp(`System: nobody can approve[^]*${markOf(own)}`));
      await told.press(unseen, 'Reject with a note');
      await told.fill('Ask again');
      await s.me.settled(unseen, `Rejected by ${admin.name}`);

      await chats.admin.reassignGate(own.id, { approvers: [s.person.name], reason: 'They left' });
      await s.me.card(own, `Waiting for ${s.person.name}`);
      expect((await told.card(own, `Waiting for ${s.person.name}`)).text).not.toContain('Stuck');
    }),
  );

  onEach("a leaver's cards go to the agent's owner, or else to the admins, old and new alike", (s) =>
    withAdmin(s.fake, async (told) => {
      const leaver = await chats.admin.newPerson();
      const theirs = () => s.open({ task: { key: unique('task'), owner: leaver.name } });
      await chats.admin.changeAgent(s.agent.name, { owner: leaver.name });
      const old = await theirs();
      await (await Account.linkedTo(s.fake, leaver)).card(old);

      await chats.admin.removePerson(leaver.name);
      await told.card(old);
      await told.card(await s.open({ task: { key: unique('task') } }));
      expect(s.me.cardsOf(old)).toEqual([]);

      await chats.admin.changeAgent(s.agent.name, { owner: s.person.name });
      await s.me.card(old);
      await s.me.card(await theirs());
    }),
  );

  onEach(
    'a cover gets the cards of someone who is away, old and new alike, and decides by them',
    async (s) => {
      const away = await chats.admin.newPerson();
      const limit = { max: 1, withinSeconds: 86_400 };
      await ruled(s.agent, { ruling: 'allow', limit, approvers: [away.name] });
      const theirs = () => s.open({ task: { key: unique('task'), owner: away.name } });
      const [, old] = [await theirs(), await theirs()];
      await away.setAbsence(away.name, { until: new Date(Date.now() + 3_600_000), cover: s.person.name });

      await s.me.card(old, new RegExp(`1 of 1 used[^]*${s.person.name} covers for ${away.name}`));
      await s.me.card(await theirs());
      await s.me.press(old, 'Reject with a note');
      await s.me.fill('Enough');
      await s.me.settled(old, `Rejected by ${s.person.name} for ${away.name}`);
    },
  );

  onEach('a card names the owner, says why it takes one more, and names every voter', async (s) => {
    const voters = [await chats.admin.newPerson(), await chats.admin.newPerson(), s.person];
    await ruled(s.agent, { approvers: voters.map(({ name }) => name), quorum: 2, barOwner: true });
    const gate = await s.open({ task: { key: unique('task'), owner: 'customer 42' } });
    await s.me.card(gate, /Owner: customer 42[^]*takes one more/);
    for (const voter of voters) await voter.decideGate(gate.id, APPROVE);
    await s.me.settled(gate, `Approved by ${voters[0].name}, ${voters[1].name} and ${s.person.name}`);
  });
}
