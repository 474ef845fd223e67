import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { cleanEnvironment, HOLDPOINT_BIN } from '@holdpoint/testing';
import QRCode from 'qrcode';
import { Account, Room } from '../chat.fixture';

export function linkingSuite(chats) {
  const { onEach } = chats;

  test.concurrent('`holdpoint link` prints a deep link that works, and its QR code', async () => {
    const person = await chats.admin.newPerson();
    const env = { ...cleanEnvironment(), HOLDPOINT_URL: chats.stack.url, HOLDPOINT_TOKEN: person.token };
    const { stdout } = await promisify(execFile)(process.execPath, [HOLDPOINT_BIN, 'link'], { env });
    const [url, code] = /https:\/\/t\.me\/\w+\?start=([\w-]+)/.exec(stdout);
    expect(stdout).toContain(await QRCode.toString(url, { type: 'utf8', margin: 2 }));
    const account = new Account(chats.fakes.telegram);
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
}
