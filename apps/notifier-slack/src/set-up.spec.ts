import { inspect } from 'node:util';
import { readSettings } from '@holdpoint/service';
import { eventually } from '@holdpoint/testing';
import { SlackSettings } from './settings';
import { useSlack } from './slack.fixture';

const slack = useSlack();

describe('the settings', () => {
  const TOKENS = { HOLDPOINT_SLACK_BOT_TOKEN: 'xoxb-secret', HOLDPOINT_SLACK_APP_TOKEN: 'xapp-secret' };

  it.each([
    ['HOLDPOINT_SLACK_BOT_TOKEN', 'xapp-secret'],
    ['HOLDPOINT_SLACK_BOT_TOKEN', 'xoxb-secret\nxoxb-secret'],
    ['HOLDPOINT_SLACK_APP_TOKEN', 'xoxb-secret'],
    ['HOLDPOINT_SLACK_APP_TOKEN', ''],
    ['HOLDPOINT_SLACK_API_URL', 'http://me:secret@127.0.0.1/api'],
    ['HOLDPOINT_SLACK_API_URL', 'secret'],
    ['HOLDPOINT_SLACK_COLLAPSE', 'a;secret'],
  ])('name %s, and not its value %j', (name, value) => {
    const read = () => readSettings({ ...TOKENS, [name]: value }, SlackSettings);
    expect(read).toThrow(name);
    expect(read).not.toThrow('secret');
  });

  it('collapse settled cards only in the workspaces that they name', async () => {
    const { platform, another } = await slack({ env: { HOLDPOINT_SLACK_COLLAPSE: 'ops, default' } });
    expect(['default', 'ops', 'op'].map((name) => platform.collapsesSettled(name))).toEqual([
      true,
      true,
      false,
    ]);
    expect(another().platform.collapsesSettled('default')).toBe(false);
  });
});

describe('the start-up check', () => {
  it.each(['HOLDPOINT_SLACK_BOT_TOKEN', 'HOLDPOINT_SLACK_APP_TOKEN'])('names a wrong %s', async (name) => {
    const { receive, log } = await slack({ env: { [name]: 'wrong-secret' } });
    const failure = await receive().ended;
    expect(failure).toMatchObject({ kind: 'misconfigured', message: expect.stringContaining(name) });
    expect(inspect([failure, log])).not.toMatch(/wrong-secret|fake-\w+-token/);
  });

  it('names an app token that may not connect', async () => {
    const { fake, receive } = await slack();
    fake.errors.set('apps.connections.open', 'missing_scope');
    expect((await receive().ended).message).toMatch(/HOLDPOINT_SLACK_APP_TOKEN.*connections:write/);
  });

  it('names each missing scope and what is lost, and goes on', async () => {
    const scopes = ['chat:write', 'commands', 'im:write', 'channels:history', 'groups:history'];
    const { connect, log } = await slack({ scopes });
    await connect();
    expect(log.map((line) => JSON.parse(line).msg)).toEqual([
      expect.stringMatching(/files:write, so screenshots/),
      expect.stringMatching(/im:history, so typed replies/),
      'Connected to Slack',
    ]);
  });

  it('names a second connection', async () => {
    const { connect, another } = await slack();
    await connect();
    const second = another();
    await second.connect();
    expect(second.log.join()).toContain('second Socket Mode connection');
  });

  it('tells how to link without a connection', async () => {
    const { platform } = await slack();
    expect(await platform.describeBot('abc')).toEqual({
      name: '@holdpoint',
      say: '/link abc',
      url: 'https://slack.com/app_redirect?team=T0FAKE&channel=U0BOT',
    });
  });
});

describe('the connection', () => {
  const opened = (fake) => fake.requests.filter(({ method }) => method === 'apps.connections.open').length;

  it('is kept until its replacement is up, so that no tap is lost', async () => {
    const { fake, connect, inbox, post, ada, log } = await slack();
    await connect();
    let release;
    const until = new Promise((resolve) => (release = resolve));
    fake.faults.add(({ method }) =>
      method === 'apps.connections.open' ? { type: 'hold', until } : undefined,
    );
    fake.disconnect('refresh_requested');
    await eventually(() => expect(opened(fake)).toBe(2));

    await fake.tap(ada, await post(ada), 'Approve');
    await eventually(() => expect(inbox.tap).toHaveBeenCalled());
    release();
    await eventually(() => expect([log.length, fake.receivers]).toEqual([2, 1]));
    expect(log.join()).not.toContain('second');
  });

  it('comes back after it is dropped', async () => {
    const { fake, connect, inbox, post, ada } = await slack();
    await connect();
    fake.dropSockets();
    await fake.tap(ada, await post(ada), 'Approve');
    await eventually(() => expect(inbox.tap).toHaveBeenCalled());
    expect(opened(fake)).toBe(2);
  });

  it('reports an outage when it cannot come back', async () => {
    const { fake, connect } = await slack();
    const { ended } = await connect();
    fake.faults.add(() => ({ type: 'server_error' }));
    fake.dropSockets();
    expect(await ended).toMatchObject({ kind: 'outage', message: expect.stringContaining('HTTP 503') });
  });

  it('says when Socket Mode was turned off', async () => {
    const { fake, connect } = await slack();
    const { ended } = await connect();
    fake.disconnect('link_disabled');
    expect(await ended).toMatchObject({
      kind: 'misconfigured',
      message: expect.stringContaining('Socket Mode'),
    });
  });

  it.each(['auth.test', 'apps.connections.open'])('stops while %s gives no answer', async (slow) => {
    const { fake, receive } = await slack();
    const until = new Promise(() => {});
    fake.faults.add(({ method }) => (method === slow ? { type: 'hold', until } : undefined));
    const { stop, ended } = receive();
    await eventually(() => expect(fake.requests.at(-1).method).toBe(slow));
    stop.abort();
    expect(await ended).toBeUndefined();
  });
});
