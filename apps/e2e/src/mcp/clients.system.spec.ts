// The official clients, v1 and v2, through the proxy: over stdio and HTTP, to a server on stdio and on HTTP.
import { randomUUID } from 'node:crypto';
import {
  admin,
  bank,
  connect,
  decide,
  env,
  gateFor,
  gatesFor,
  outcomeFor,
  paid,
  targetFor,
  textOf,
  untilDecided,
} from './bank.fixture';
import { listeningProxy } from './servers.fixture';

const WAYS = ['v1', 'v2'].flatMap((version) =>
  ['stdio', 'HTTP'].flatMap((front) => ['stdio', 'HTTP'].map((server) => [version, front, server])),
);

describe.each(WAYS)('the %s client over %s, to a server on %s', (version, front, server) => {
  let proxy, client, tasks, call, to, onAsked;

  beforeAll(async () => {
    const args = ['--wait', '1', ...targetFor(server)];
    proxy = front === 'HTTP' ? await listeningProxy(['--name', 'bank', ...args], env) : undefined;
    ({ client, tasks, call } = await connect(version, proxy?.url ?? args, { onAsked: () => onAsked() }));
  });
  beforeEach(() => void (to = `Zoë ${randomUUID().slice(0, 8)}`));
  afterAll(async () => {
    await client?.close();
    await proxy?.stop();
  });

  test('meets the rules that name the server, from its very first call', async () => {
    const denied = await untilDecided(() => call('close_account', to));
    expect([denied.isError, textOf(denied), paid(to)]).toEqual([true, expect.stringMatching(/policy/i), 0]);
    expect(textOf(await untilDecided(() => call('balance', to)))).toBe(`Balance of ${to}`);
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('pay');
  });

  test('waits with progress, and an approval runs the call once, with its note', async () => {
    const progress = [];
    const waiting = await call('pay', to, { onprogress: ({ message }) => progress.push(message) });
    expect([textOf(waiting), progress[0], paid(to)]).toEqual([
      expect.stringMatching(/^Still waiting/),
      expect.stringMatching(/^Waiting/),
      0,
    ]);
    await decide(to, 'approve', 'just this once');
    expect(textOf(await untilDecided(() => call('pay', to)))).toMatch(/^Paid Zoë.*\n.*just this once$/);
    await outcomeFor(to, 'succeeded');
    expect(paid(to)).toBe(1);
  });

  test('hears a rejection, with its note', async () => {
    const [result] = await Promise.all([
      untilDecided(() => call('pay', to)),
      decide(to, 'reject', 'wrong payee'),
    ]);
    expect([result.isError, textOf(result), paid(to)]).toEqual([
      true,
      expect.stringMatching(/wrong payee/),
      0,
    ]);
  });

  test('has nothing run for a request that it gave up, until it asks again', async () => {
    const giveUp = new AbortController();
    const given = call('pay', to, { signal: giveUp.signal }).catch(() => undefined);
    await gateFor(to);
    giveUp.abort();
    await given;
    // Whole calls, which give first the cancellation and then a wrong claim their time.
    await untilDecided(() => call('balance', 'someone'));
    await decide(to, 'approve');
    await untilDecided(() => call('balance', 'someone'));
    expect([(await gatesFor(to))[0].status, paid(to)]).toEqual(['approved', 0]);
    await untilDecided(() => call('pay', to));
    expect(paid(to)).toBe(1);
  });

  test.each([
    [true, 'succeeded', 1],
    [false, 'failed', 0],
  ])(
    "answers the server's question %s under the one approval, and only then has it %s",
    async (yes, result, count) => {
      let whileAsked;
      onAsked = async () => {
        await untilDecided(() => call('balance', 'someone'));
        whileAsked = await gatesFor(to);
        return yes;
      };
      const [answer] = await Promise.all([
        untilDecided(() => call('pay_if_sure', to)),
        decide(to, 'approve', 'noted'),
      ]);
      expect(whileAsked).toMatchObject([{ status: 'claimed', claim: { outcome: null } }]);
      expect([textOf(answer), paid(to)]).toEqual([expect.stringMatching(/noted$/), count]);
      await outcomeFor(to, result);
    },
  );

  if (version === 'v1') return;

  test.each([
    [true, 'succeeded', 1],
    [false, 'failed', 0],
  ])('follows a task, which has no outcome until it is told %s and has %s', async (yes, result, count) => {
    const start = () => tasks.callTool({ name: 'pay_later', arguments: { to } });
    const [{ task }] = await Promise.all([untilDecided(start), decide(to, 'approve', 'noted')]);
    await untilDecided(() => call('balance', 'someone'));
    await outcomeFor(to, null);
    await tasks.update(task.taskId, { sure: { action: 'accept', content: { yes } } });
    const ended = await tasks.waitFor(task.taskId);
    if (yes) expect(textOf(ended.result)).toMatch(/^Paid.*\n.*noted$/);
    await outcomeFor(to, result);
    expect(paid(to)).toBe(count);
  });

  test("cannot finish a call whose task was stopped during the server's question", async () => {
    let task;
    onAsked = async () =>
      Boolean(await admin.stopTask((task = (await gatesFor(to))[0].task).id, { note: 'enough' }));
    const [answer] = await Promise.all([untilDecided(() => call('pay_if_sure', to)), decide(to, 'approve')]);
    expect([textOf(answer), paid(to)]).toEqual([expect.stringMatching(/stopped by admin.*enough/s), 0]);
    await outcomeFor(to, 'failed');
    await admin.restartTask(task.id);
  });
});

describe('a remote server', () => {
  test.each(['stdio', 'HTTP'])('may hang up mid-call, and over %s the outcome still comes', async (front) => {
    const to = randomUUID();
    const proxy = front === 'HTTP' && (await listeningProxy(['--name', 'bank', ...targetFor('HTTP')], env));
    const { client, call } = await connect('v1', proxy ? proxy.url : targetFor('HTTP'));
    expect([textOf(await call('pay_and_hang_up', to)), paid(to)]).toEqual([`Paid ${to}`, 1]);
    await outcomeFor(to, 'succeeded');
    await client.close();
    if (proxy) await proxy.stop();
  });

  test.each(['v1', 'v2'])(
    'may die mid-call, which leaves no outcome, and come back to the %s client',
    async (version) => {
      const [to, later] = [randomUUID(), randomUUID()];
      const { client, call } = await connect(version, targetFor('HTTP'));
      await expect(call('pay_and_die', to)).rejects.toThrow(/may or may not have taken effect/);
      await expect(call('balance', later)).rejects.toThrow(/cannot be reached \(ECONNREFUSED\)/);
      await outcomeFor(later, 'failed');
      await bank.start();
      expect(textOf(await call('balance', 'someone'))).toBe('Balance of someone');
      await client.close();
      await outcomeFor(to, null);
      expect(paid(to)).toBe(1);
    },
  );

  test('that refuses the credentials is named, and its words, which quote them, are not passed on', async () => {
    const more = { HOLDPOINT_MCP_HEADERS: 'Authorization: Bearer stale-key' };
    const error = await connect('v1', ['--url', `${bank.url}?key=stale-key`], { more }).catch(
      (error) => error,
    );
    expect(error.message).toMatch(/refused the proxy \(HTTP 401\).*--headers/);
    expect(error.message).not.toContain('stale-key');
  });
});
