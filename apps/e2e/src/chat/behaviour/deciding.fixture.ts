import { eventually } from '@holdpoint/testing';
import { APPROVE, bash, claimOf, MAKE, rules, unique } from '../../api.fixture';
import { logOf } from '../../servers.fixture';
import { Account, labelsOf, reminded } from '../chat.fixture';
import { BROWSERS, LONG, questions } from './asks.fixture';
import { flushed } from './chats.fixture';

export function decidingSuite(chats) {
  const { onEach } = chats;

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
    const { items } = await chats.admin.listGateEvents(b.id);
    expect(JSON.stringify(items.find(({ type }) => type.includes('decided')))).toMatch(
      /"shownHash":"[0-9a-f]{64}"/,
    );
    expect((await chats.admin.getGate(b.id)).deliveries).toContainEqual(
      expect.objectContaining({ platform: name, to: person.name, status: 'delivered' }),
    );
  });

  onEach('allow for this task shows its scope first, and what it covers raises no card', async (s) => {
    const { me, open, newTask } = s;
    const task = newTask();
    const gate = await open({ task, ask: bash('npm test') });
    expect((await me.card(gate)).text).toMatch(/covers any call that runs this project's tests/);
    await me.press(gate, 'Allow for this task');
    await me.settled(gate, 'allowed for this task');
    const covered = await open({ task, ask: bash('npm test -- login') });
    expect(covered.decision.by.type).toBe('grant');
    await flushed(s);
    expect(me.cardsOf(covered)).toEqual([]);
  });

  onEach(
    "always in this project is the owner's to give, names the project, and outlives the task",
    async (s) => {
      const { me, open, newTask, agent, person } = s;
      const project = `/srv/${s.name}`;
      const ask = { ...bash('npm test'), context: { cwd: project } };
      const gate = await open({ task: newTask(), ask });
      expect((await me.card(gate)).text).toContain(`in ${project}, until it is revoked`);
      await me.press(gate, 'Always in this project');
      await me.told("Only the agent's owner");
      await chats.admin.changeAgent(agent.name, { owner: person.name });
      await me.press(gate, 'Always in this project');
      await me.settled(gate, `always allowed in ${project}`);
      expect((await open({ task: newTask(), ask })).decision.by.type).toBe('grant');
    },
  );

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
        await Account.linkedTo(fake, await chats.admin.newPerson({ roles: ['auditor'] })),
      ];
      await stranger.tap(card, 'Approve');
      await stranger.told('not linked');
      await auditor.tap(card, 'Approve');
      await auditor.told(/approver/);
      expect(await statusOf(gate)).toBe('pending');
      expect(teams.ops.messages.map(({ text }) => text).join()).not.toContain('not linked');
      expect(
        (await logOf(chats.stack)).filter(
          (line) => line.includes('decision.refused') && line.includes(gate.id),
        ),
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
      const elsewhere = await chats.admin.newPerson({
        roles: ['approver', 'auditor'],
        agents: [(await chats.admin.newAgent()).name],
      });
      const [stranger, outsider] = [new Account(fake), await Account.linkedTo(fake, elsewhere)];
      await stranger.press(question, '⬜ Edge', teams.ops);
      await stranger.told('not linked');
      await outsider.press(question, '⬜ Safari', teams.ops);
      await outsider.told('You may not decide');
      await outsider.say(`/approve ${cut.id}`);
      const refused = async ({ id }) =>
        (await logOf(chats.stack))
          .filter((line) => line.includes('decision.refused') && line.includes(id))
          .map((line) => JSON.parse(line).data.by);
      await eventually(async () => expect(await refused(cut)).toMatchObject([{ name: elsewhere.name }]));
      expect(await refused(question)).toMatchObject([{ type: 'chat_account' }, { name: elsewhere.name }]);

      for (const label of ['⬜ Firefox', 'Submit']) await me.press(question, label, teams.ops);
      expect((await verdictOn(question)).decision.answers).toEqual({ browsers: ['Firefox'] });
    },
  );

  onEach('a voter is told that their note was masked', async ({ me, agent, open }) => {
    await chats.admin.savePolicy(agent.name, rules({ tool: 'Bash', ruling: 'manual', quorum: 2 }));
    await me.say(`/approve ${(await open()).id} use PASSWORD=hunter2hunter2`);
    await me.told(/was masked\. Your vote is counted/);
  });

  onEach(
    'a rule whose list of approvers is empty lets nobody decide',
    async ({ me, agent, open, statusOf }) => {
      const group = unique('nobody');
      await chats.admin.saveGroup(group, { members: ['admin'] });
      await chats.admin.savePolicy(agent.name, rules({ tool: 'Bash', ruling: 'manual', approvers: [group] }));
      await chats.admin.saveGroup(group, { members: [] });
      const gate = await open();
      await me.press(gate, 'Approve');
      await me.told(`Only ${group} may decide`);
      expect(await statusOf(gate)).toBe('pending');
    },
  );

  onEach("a quorum's progress shows on each approver's card", async ({ fake, me, agent, person, open }) => {
    const second = await chats.admin.newPerson();
    const other = await Account.linkedTo(fake, second);
    await chats.admin.savePolicy(
      agent.name,
      rules({ tool: 'Bash', ruling: 'manual', approvers: [person.name, second.name], quorum: 2 }),
    );
    const gate = await open();
    await me.press(gate, 'Approve');
    await me.told('Your vote is counted');
    expect((await other.card(gate, '1 of 2 approvals')).text).toContain(`${person.name} voted`);
    await other.press(gate, 'Approve');
    await me.settled(gate, `Approved by ${person.name} and ${second.name}`);
  });

  onEach('a reminder is labelled System, comes once, and stops saying that the gate waits', async (s) => {
    const { me } = s;
    const gate = await reminded(chats.stack, chats.admin, s);
    expect(labelsOf(await me.message('System: still waiting'))).toEqual([]);
    await chats.admin.decideGate(gate.id, APPROVE);
    await me.message('System: no longer waiting');
    expect(me.messages.filter(({ text }) => text.includes('System:'))).toHaveLength(1);
  });
}
