import { hasChat } from './chat';

async function* listing(...items) {
  yield* items;
}
const adminWith = (problems) => ({
  listAgents: () => listing({ name: 'coder', owner: 'ada' }),
  listChatLinks: () => listing({ person: 'ada', account: { platform: 'telegram' } }),
  startChatLink: async () => ({ bots: [], problems }),
});

test("a linked chat whose notifier has no bot is reported with the notifier's own reason", async () => {
  const refused = { platform: 'telegram', detail: 'Telegram does not know the token.' };
  await expect(hasChat(adminWith([refused]), 'claude-code', 'coder')).rejects.toThrow(refused.detail);
});

test('the trouble of a chat that is not linked is not blamed', async () => {
  const other = { platform: 'slack', detail: 'Slack does not know the token.' };
  await expect(hasChat(adminWith([other]), 'claude-code', 'coder')).rejects.toThrow('is not running');
});
