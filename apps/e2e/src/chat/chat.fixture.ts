// People with linked chats, against a running stack and the platforms' fakes.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { Gate, GateInput } from '@holdpoint/client';
import { eventually } from '@holdpoint/testing';
import type { FakeChat, FakeMessage, FakeUser } from '@holdpoint/testing/chat';
import { fakeDiscord } from '@holdpoint/testing/discord';
import { fakeSlack } from '@holdpoint/testing/slack';
import { fakeTelegram } from '@holdpoint/testing/telegram';
import { type Admin, expiresIn, request, rules, unique, type User } from '../api.fixture';
import { sql } from '../servers.fixture';

export const PLATFORMS = ['telegram', 'discord', 'slack'] as const;
export const TITLES = { telegram: 'Telegram', discord: 'Discord', slack: 'Slack' };
export const PUBLIC_URL = 'https://holdpoint.example.com';

export async function startFakes(speed = 1): Promise<Record<FakeChat['platform'], FakeChat>> {
  return {
    telegram: await fakeTelegram(),
    discord: await fakeDiscord({ speed }),
    slack: await fakeSlack({ speed }),
  };
}

const SPEED = 25;
/** The same rate limits on a faster clock. A server that talks to these fakes needs `QUICK_PACE`. */
export const startQuickFakes = () => startFakes(SPEED);
export const QUICK_PACE = {
  NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, 'quick-pace.fixture.js'))}`,
  PACE_SPEED: String(SPEED),
};

// At the real pace, a Telegram group takes one call in 3.5 s.
const PACED = { timeoutMs: 60_000 };

export const labelsOf = ({ buttons }: FakeMessage) => buttons.map(({ label }) => label);
export const markOf = ({ id }: { id: string }) => `Gate ${id.slice(0, 8)}`;
const isCardOf = (gate: Gate) => (message: FakeMessage) =>
  new RegExp(`${markOf(gate)}\\b`).test(message.text) &&
  !/^(System:|📨|Gate |Task )/u.test(message.text.trimStart());

/** One chat, as someone who is in it sees it. */
export class Room {
  constructor(
    readonly fake: FakeChat,
    readonly chat: string,
  ) {}

  get messages(): FakeMessage[] {
    return this.fake.messages(this.chat);
  }

  cardsOf(gate: Gate): FakeMessage[] {
    return this.messages.filter(isCardOf(gate));
  }

  /** Waits for the gate's newest card to say that, or to have a button that does. */
  card(gate: Gate, says: string | RegExp = ''): Promise<FakeMessage> {
    return newest(() => this.cardsOf(gate), says);
  }

  /** Waits until the gate has a card, and each of its cards says that and has no button. */
  settled(gate: Gate, says: string | RegExp): Promise<FakeMessage> {
    return eventually(() => {
      const cards = this.cardsOf(gate);
      assert(cards[0], 'There is no card.');
      for (const card of cards)
        assert(matches(card, says) && card.buttons.length === 0, `Not ${says}:\n${card.text}`);
      return cards[0];
    }, PACED);
  }

  message(says: string | RegExp): Promise<FakeMessage> {
    return newest(() => this.messages, says);
  }
}

/** A chat account, in its private chat with the bot. */
export class Account extends Room {
  readonly user: FakeUser;

  constructor(fake: FakeChat, user = fake.addUser(unique('user'))) {
    super(fake, user.chat);
    this.user = user;
  }

  static async linkedTo(fake: FakeChat, person: User): Promise<Account> {
    const account = new Account(fake);
    const { code } = await person.startChatLink();
    await account.say(`${fake.platform === 'telegram' ? '/start' : '/link'} ${code}`);
    await account.told(`Linked to ${person.name}`);
    return account;
  }

  say(text: string, where?: Parameters<FakeChat['say']>[2]): Promise<void> {
    return this.fake.say(this.user, text, where);
  }

  reply(to: FakeMessage, text: string): Promise<void> {
    return this.say(text, { chat: to.chat, replyTo: to });
  }

  tap(message: FakeMessage, label: string): Promise<void> {
    return this.fake.tap(this.user, message, label);
  }

  /** Waits for that button on the gate's card, and taps it. */
  async press(gate: Gate, label: string, room: Room = this): Promise<void> {
    const card = await eventually(() => {
      const found = room.cardsOf(gate).at(-1);
      assert(
        found && labelsOf(found).includes(label),
        `No "${label}" on: ${found?.text} ${found && labelsOf(found).join()}`,
      );
      return found;
    });
    await this.tap(card, label);
  }

  fill(text: string): Promise<void> {
    return this.fake.fill(this.user, text);
  }

  /** What nobody else can see. */
  get heard(): FakeMessage[] {
    return [...this.messages, ...this.fake.answers(this.user)];
  }

  told(says: string | RegExp): Promise<FakeMessage> {
    return newest(() => this.heard, says);
  }
}

const matches = (message: FakeMessage, says: string | RegExp) =>
  [message.text, ...labelsOf(message)].some((text) =>
    typeof says === 'string' ? text.includes(says) : says.test(text),
  );

function newest(read: () => FakeMessage[], says: string | RegExp): Promise<FakeMessage> {
  return eventually(() => {
    const found = read().findLast((message) => matches(message, says));
    assert(
      found,
      `Nothing says ${says} among:\n${read()
        .map(({ text }) => text.slice(0, 600))
        .join('\n---\n')}`,
    );
    return found;
  }, PACED);
}

/** A person with a linked account, and an agent whose tasks they own. */
export async function scene(admin: Admin, fake: FakeChat) {
  const [person, agent] = await Promise.all([admin.newPerson(), admin.newAgent()]);
  const me = await Account.linkedTo(fake, person);
  const newTask = () => ({ key: unique('task'), title: 'Fix the login page', owner: person.name });
  const opened: Gate[] = [];
  async function open(fields: Partial<GateInput> = {}) {
    const gate = await agent.openGate(request({ task: newTask(), ...fields }));
    opened.push(gate);
    return gate;
  }
  /** Each new link makes a notifier look at every gate that waits, so those left over would slow all later tests. */
  const tidy = () => Promise.allSettled(opened.map(({ id }) => agent.withdrawGate(id)));
  /** As the runner gets it. */
  const verdictOn = (gate: Gate) => agent.getGate(gate.id, { waitSeconds: 20 });
  const statusOf = async (gate: Gate) => (await agent.getGate(gate.id)).status;
  return { person, agent, me, newTask, open, verdictOn, statusOf, tidy };
}

type Scene = Awaited<ReturnType<typeof scene>>;

/** A gate that expires soon, and its open card in each room. If the machine was too busy for that, the next has longer. */
export async function expiring({ open, statusOf }: Scene, rooms: Room[]) {
  for (let seconds = 3; ; seconds *= 2) {
    const gate = await open(expiresIn(seconds));
    const cards = await eventually(async () => {
      const found = rooms.flatMap(
        (room) => room.cardsOf(gate).find(({ buttons }) => buttons.length > 0) ?? [],
      );
      if (found.length === rooms.length) return found;
      assert.equal(await statusOf(gate), 'expired', 'A card is missing.');
      return undefined;
    });
    if (cards) return { gate, cards };
  }
}

/** A gate whose card was planned before its reminder fell due, as only then is there one. It allows for a busy machine likewise. */
export async function reminded(
  stack: Parameters<typeof sql>[0],
  admin: Admin,
  { agent, me, open }: Scene,
  fields: Partial<GateInput> = {},
): Promise<Gate> {
  for (let remindAfterSeconds = 2; ; remindAfterSeconds *= 2) {
    await admin.savePolicy(agent.name, rules({ tool: 'Bash', ruling: 'manual', remindAfterSeconds }));
    const gate = await open(fields);
    await me.card(gate);
    const remindedAt = await eventually(
      async () => (await agent.getGate(gate.id)).approval.remindedAt ?? assert.fail('No reminder fell due.'),
    );
    const planned = `SELECT 1 FROM notifier_${me.fake.platform}.posts WHERE subject = $1 AND role = 'card' AND created_at < $2`;
    if ((await sql(stack, planned, [gate.id, remindedAt])).length > 0) return gate;
  }
}
