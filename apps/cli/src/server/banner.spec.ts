import { fstatSync } from 'node:fs';
import { Holdpoint } from '@holdpoint/client';
import { showBanner } from './banner';

const { dev, ino } = fstatSync(1);
const before = { ...process.env };
afterEach(() => void (process.env = { ...before }));

test.each([
  ['is not made for the journal, which other users read', `${dev}:${ino}`, null],
  ['is shown in a terminal that only inherited its variable', `${dev}:${ino + 1}`, 'http://localhost/#link'],
])("an admin's sign-in link %s", async (_what, stream, signIn) => {
  process.env.JOURNAL_STREAM = stream;
  jest.spyOn(Holdpoint.prototype, 'makeSignInLink').mockResolvedValue({ path: '/#link' } as never);
  const result = jest.fn();
  const servers = { postgres: { description: '' }, nats: { description: '' } };
  const started = { url: 'http://localhost', folder: '/data', adminToken: 'token', servers };
  await showBanner({ result } as never, started as never);
  expect(result.mock.calls[0][0].signIn).toBe(signIn);
});
