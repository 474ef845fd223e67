import { codeOf } from '@holdpoint/testing/api';
import { logOf } from '@holdpoint/testing/tables';
import { startGateService } from '../gate-service.fixture';

describe('the webhooks module', () => {
  const url = 'https://hooks.example/holdpoint';
  let stack, admin;
  beforeAll(async () => ({ admin } = stack = await startGateService()));
  afterAll(() => stack?.stop());

  test('refuses a filter that would match nothing', async () => {
    await expect(admin.addWebhook({ url, agents: ['defualt'] })).rejects.toThrow('names no agent');
    await expect(admin.addWebhook({ url, types: ['holdpoint.gates.*'] })).rejects.toThrow('matches no event');
  });

  test('logs no webhook while notifier-webhook is away', async () => {
    expect(await codeOf(admin.addWebhook({ url }))).toBe('unavailable');
    expect((await logOf(stack)).join()).not.toContain('holdpoint.webhook');
  });
});
