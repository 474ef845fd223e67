import {
  approve,
  changePolicy,
  claim,
  end,
  given,
  message,
  NPM_TEST,
  open,
  person,
  restart,
  stop,
} from './story.fixture';

const working = given(
  open('claimed', { outcome: 'allow' }),
  claim('claimed'),
  open('unclaimed', { grantOffer: NPM_TEST }),
  approve('unclaimed', { grant: true }),
  open('pending'),
);
const CLEAN_UP = ['withdrawn unclaimed', 'withdrawn pending', 'grant.ended', 'turn.ready'];

describe('a stop', () => {
  const stopped = working.when(stop('Wrong branch.'));

  test('withdraws what is open and ends the grants, once', () => {
    expect(stopped.result).toEqual(['task.stopped', ...CLEAN_UP]);
    expect(stopped.gate('pending').withdrawal).toMatchObject({ reason: 'task_stopped', by: { name: 'ann' } });
    expect(stopped.when(stop()).result).toEqual([]);
  });

  test('refuses even an allowed call, saying who stopped the task and why', () => {
    const then = stopped.when(open('a', { outcome: 'allow' }));
    expect(then.result).toEqual(['task_stopped']);
    expect(then.refusal.detail).toMatch(/ann.*Wrong branch/);
    expect(stopped.when(open('pending')).result).toEqual([]);
  });

  test('is lifted by a restart, which revives nothing', () => {
    const then = stopped.when(restart());
    expect(then.result).toEqual(['task.restarted']);
    expect(then.task).toMatchObject({ status: 'active', stop: null, grants: [] });
    expect(then.when(restart()).result).toEqual([]);
    expect(then.when(claim('unclaimed')).result).toEqual(['not_approved']);
    expect(then.when(open('a')).result).toEqual(['requested a']);
  });

  test('is not lifted by ending the task, before or after', () => {
    expect(stopped.when(end()).when(open('a')).result).toEqual(['task_stopped']);
    expect(working.when(end()).when(stop()).when(open('a')).result).toEqual(['task_stopped']);
  });
});

describe('a restore', () => {
  const restore = { type: 'restore', ...person('operator') };

  test('withdraws what is open and ends the grants, and the same call finds no approval', () => {
    const then = working.when(restore);
    expect(then.result).toEqual(CLEAN_UP);
    expect(then.when(claim('unclaimed')).result).toEqual(['not_approved']);
    expect(then.when(open('unclaimed', { outcome: 'allow' })).gate('unclaimed').status).toBe('withdrawn');
    expect(then.when(open('a')).result).toEqual(['requested a']);
  });

  test('does not call an old approval unclaimed, since its claim may be what was lost', () => {
    const then = working.at(86_400).when(restore);
    expect(then.result).toEqual(CLEAN_UP);
    expect(then.gate('unclaimed').withdrawal.reason).toBe('restored');
  });
});

test('an end cleans up once, and a request opens the task again', () => {
  const then = working.when(end());
  expect(then.result).toEqual(['task.ended', ...CLEAN_UP]);
  expect(then.gate('pending').withdrawal.reason).toBe('agent_ended');
  expect(then.when(end()).result).toEqual([]);
  expect(then.when(open('a')).result).toEqual(['task.restarted', 'requested a']);
});

test('a message settles nothing, and reaches a waiting, stopped or ended task', () => {
  for (const story of [working, working.when(stop()), working.when(end())]) {
    const then = story.when(message('yes', { replyTo: 'm0' }));
    expect(then.result).toEqual(['task.messaged']);
    expect(then.facts[0].data.message).toMatchObject({ text: 'yes', replyTo: 'm0', from: { name: 'ann' } });
    expect(then.task).toEqual(story.task);
  }
});

describe('a change of policy', () => {
  test('ends the grants, and withdraws only the open gates whose ruling changed', () => {
    const then = working.when(changePolicy(['claimed', 'unclaimed']));
    expect(then.result).toEqual(['withdrawn unclaimed', 'grant.ended']);
    expect(then.gate('unclaimed').withdrawal.reason).toBe('policy_changed');
  });

  test('by a pin is logged once, and can be undone', () => {
    const then = working.when(changePolicy([], 3));
    expect(then.result).toEqual(['task.pinned', 'grant.ended']);
    expect(then.when(changePolicy(['pending'], 3)).result).toEqual([]);
    expect(then.when(changePolicy([], null)).task.pinnedPolicyVersion).toBeNull();
  });
});
