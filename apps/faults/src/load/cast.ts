// The agent and the people of a run, who are made before the first fault.
import assert from 'node:assert/strict';
import { Holdpoint } from '@holdpoint/client';
import { eventually } from '@holdpoint/testing';
import type { FakeChat, FakeUser } from '@holdpoint/testing/chat';
import { COORDINATOR } from '../checker/coordinator-rule';
import { REFUNDS } from '../checker/limit-rule';
import type { Outside } from '../cluster/outside';
import type { Card } from '../evidence';

const APPROVERS = 6;
/** A platform takes about one call a second in a chat, so more cards need more chats. */
const OWNERS_ON_EACH_PLATFORM = 7;
const LINK_WITHIN_MS = 60_000;

export interface Person {
  name: string;
  token: string;
}

/** Someone whose tasks' cards come to their private chat. */
export interface Owner extends Person {
  fake: FakeChat;
  user: FakeUser;
}

export interface Cast {
  agentToken: string;
  /** The agent that a rule names, and one that none does. */
  coordinator: Person;
  stranger: Person;
  /** Of the agent that gets lasting grants. */
  coderToken: string;
  approvers: Person[];
  owners: Owner[];
}

export async function assembleCast(admin: Holdpoint, { chats, webhook }: Outside): Promise<Cast> {
  const { token: agentToken, name } = await admin.addAgent({ name: 'builder' });
  const [coordinator, stranger] = [
    await admin.addAgent({ name: COORDINATOR }),
    await admin.addAgent({ name: 'stranger' }),
  ];
  const rules = [
    { tool: 'Delegated', ruling: 'manual', coordinator: COORDINATOR } as const,
    { tool: 'Allowed', ruling: 'allow' } as const,
    { tool: 'Refund', ruling: 'allow', limit: REFUNDS } as const,
    { tool: 'Reviewed', ruling: 'review' } as const,
  ];
  await admin.savePolicy(name, { interactive: { default: 'manual', rules } });
  await admin.addWebhook({ url: webhook.url, types: ['holdpoint.gate.expired.v1'] });

  const people = (prefix: string, length: number) =>
    Promise.all(
      Array.from({ length }, (_, n) => admin.addPerson({ name: `${prefix}-${n}`, roles: ['approver'] })),
    );
  const owners = chats.map(async (fake) => {
    const unlinked = await people(fake.platform, OWNERS_ON_EACH_PLATFORM);
    return Promise.all(unlinked.map((person) => link(admin.url, person, fake)));
  });
  return {
    agentToken,
    coordinator,
    stranger,
    coderToken: (await admin.addAgent({ name: 'coder', preset: 'coding' })).token,
    owners: (await Promise.all(owners)).flat(),
    approvers: await people('web', APPROVERS),
  };
}

async function link(url: string, { name, token }: Person, fake: FakeChat): Promise<Owner> {
  const person = new Holdpoint({ url, token });
  const user = fake.addUser(name);
  const { code } = await person.startChatLink();
  const patiently = { timeoutMs: LINK_WITHIN_MS };
  await eventually(
    () => fake.say(user, `${fake.platform === 'telegram' ? '/start' : '/link'} ${code}`),
    patiently,
  );
  await eventually(async () => {
    assert((await person.listChatLinks()).items.length > 0, `${name} could not link a chat.`);
  }, patiently);
  return { name, token, fake, user };
}

/** The cards in an owner's chat, each with the message that it is. */
export function cardsOf({ fake, user: { chat } }: Owner) {
  return fake.messages(chat).flatMap((message) => {
    const { text, buttons } = message;
    // A notice may name a gate too, but only a card ends with it.
    const shortId = /\nGate (\w{8})\s*$/.exec(text)?.[1];
    if (!shortId) return [];
    const card: Card = {
      platform: fake.platform,
      chat,
      shortId,
      text,
      buttons: buttons.map(({ label }) => label),
    };
    return [{ card, message }];
  });
}
