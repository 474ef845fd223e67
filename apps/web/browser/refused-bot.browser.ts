import { eventually } from '@holdpoint/testing';
import { fakeTelegram } from '@holdpoint/testing/telegram';
import { button, shows, sharedApp } from './app.fixture';

let telegram;
const app = sharedApp(async () => ({
  ...(telegram = await fakeTelegram()).env,
  HOLDPOINT_TELEGRAM_TOKEN: '7000001:a-token-that-was-revoked',
}));
afterAll(() => telegram?.stop());

test("the chat page says that the platform refuses the bot's token, not that none is set", async () => {
  const { detail } = await eventually(async () => {
    const { problems } = await app.admin.startChatLink();
    expect(problems).toMatchObject([{ platform: 'telegram' }]);
    return problems[0];
  });
  const page = await app.visit('/settings/chat');
  await button(page, 'Link a chat account').click();
  await shows(page, detail);
  expect(await page.getByText('No chat bot is running').count()).toBe(0);
});
