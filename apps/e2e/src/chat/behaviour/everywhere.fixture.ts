import { Account, expiring, PLATFORMS, scene, TITLES } from '../chat.fixture';

export function everywhereSuite(chats) {
  async function linkedEverywhere() {
    const s = await scene(chats.admin, chats.fakes.telegram);
    const accounts = [
      s.me,
      await Account.linkedTo(chats.fakes.discord, s.person),
      await Account.linkedTo(chats.fakes.slack, s.person),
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
    await chats.admin.stopTask(gate.task.id);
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
      (await chats.admin.listGateEvents(gate.id)).items.filter(({ type }) => type.includes('decided')),
    ).toHaveLength(1);
  });
}
