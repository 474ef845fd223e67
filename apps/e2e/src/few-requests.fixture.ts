import { AlreadyClaimedError } from '@holdpoint/client';

const PAY = { kind: 'tool', name: 'pay', args: { n: 5 } };

export function fewRequestsSuite(stack) {
  describe('with a claim that rides on another request', () => {
    let admin, approve, gateOf, lossy, token, sent;
    beforeAll(async () => {
      ({ admin, approve, gateOf, lossy } = stack());
      ({ token } = await admin.addAgent({ name: 'allowed' }));
      await admin.savePolicy('allowed', {
        interactive: { default: 'manual', rules: [{ tool: 'pay', ruling: 'allow' }] },
      });
    });
    beforeEach(() => (sent = []));
    const watched = (then = async () => false) =>
      lossy((request) => (sent.push(request), then(request)), { token });

    test('sends two requests, and three if it waits, with messages on the answer', async () => {
      const task = await watched().startTask({ key: 'few' });
      await admin.sendMessage(task.id, { text: 'Hello' });
      const options = { task: 'few', messagesAfter: '', onPending: approve };
      for (const name of ['pay', 'other'])
        expect(await watched().guard({ ...PAY, name }, (_, gate) => gate.messages, options)).toMatchObject([
          { text: 'Hello' },
        ]);
      expect(sent.join(', ').replaceAll('POST ', '')).toBe('tasks, gates, outcome, gates, claim, outcome');
    });

    test('runs nothing if the machine changed while the reply was lost, and says so on the gate', async () => {
      const [action, context] = [jest.fn(), { branch: 'topic' }];
      const client = watched(async () => sent.length === 1 && (context.branch = 'main'));
      const options = { callId: 'moved', observe: async () => ({ context: { ...context } }) };
      await expect(client.guard(PAY, action, options)).rejects.toThrow('the branch changed');
      expect(action).not.toHaveBeenCalled();
      expect((await gateOf('moved')).claim.outcome.result).toBe('failed');
    });

    test.each(['pay', 'other'])('heeds a stop that came while it slept on the answer (%s)', async (name) => {
      const [action, callId, { now }] = [jest.fn(), `asleep-${name}`, Date];
      const client = watched(async () => {
        const { status, task } = await gateOf(callId);
        if (status !== 'claimed' || Date.now !== now) return false;
        await admin.stopTask(task.id);
        Date.now = () => now() + 3_600_000;
        return false;
      });
      const error = await client
        .guard({ ...PAY, name }, action, { callId, onPending: approve })
        .catch((thrown) => thrown)
        .finally(() => (Date.now = now));
      expect(error).toBeInstanceOf(AlreadyClaimedError);
      expect(action).not.toHaveBeenCalled();
      expect((await gateOf(callId)).claim.outcome.result).toBe('failed');
    });
  });
}
