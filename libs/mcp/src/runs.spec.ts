import { lostReply } from './messages';
import { Run, Runs } from './runs';

const GATE = {
  decision: { verdict: 'approve', by: { type: 'person', id: '1', name: 'ada' }, note: 'go on' },
  approval: { votes: [] },
};
const NOTED = [{ type: 'text', text: 'Note from ada, through Holdpoint: go on' }];
const call = (extras = {}, args = { to: 'bob' }) => ({ name: 'pay', args, extras });
const outcomeOf = (run) =>
  Promise.race([
    run.outcome.then((outcome) => outcome?.result ?? 'unknown'),
    new Promise((resolve) => process.nextTick(() => setImmediate(resolve, 'open'))),
  ]);

function answered(response) {
  const [runs, run] = [new Runs(), new Run(call(), GATE)];
  return { runs, run, rewritten: runs.onResponse(run, { id: 1, ...response }) };
}

test.each([
  ['succeeded', { result: { content: [] } }],
  ['succeeded', { result: { resultType: 'complete', content: [] } }],
  ['failed', { result: { content: [], isError: true } }],
  ['failed', { error: { code: -32602 } }],
  ['unknown', lostReply(1, 'It broke.')],
  ['unknown', { result: { resultType: 'of_the_future', content: [] } }],
  ['open', { result: { resultType: 'input_required', requestState: 's' } }],
  ['open', { result: { resultType: 'task', taskId: 't', content: [] } }],
  ['open', { result: { task: { taskId: 't' } } }],
])('a call is %s after %j', async (outcome, response) => {
  expect(await outcomeOf(answered(response).run)).toBe(outcome);
});

test("only the same call with the server's own state continues a run, and only once", () => {
  const { runs, run } = answered({ result: { resultType: 'input_required', requestState: 's' } });
  const others = [
    call(),
    call({ inputResponses: {} }),
    call({ requestState: 'forged' }),
    call({ requestState: 's' }, { to: 'eve' }),
    call({ requestState: 's', more: 1 }),
    { ...call({ requestState: 's' }), name: 'close' },
  ];
  expect(others.map((each) => runs.takeContinued(each))).toEqual(others.map(() => undefined));
  const next = call({ requestState: 's', inputResponses: {} });
  expect([runs.takeContinued(next), runs.takeContinued(next)]).toEqual([run, undefined]);
});

test('where the server gave no state, a plain repeat is still a new call', () => {
  const { runs, run } = answered({ result: { resultType: 'input_required', inputRequests: {} } });
  expect([runs.takeContinued(call()), runs.takeContinued(call({ inputResponses: {} }))]).toEqual([
    undefined,
    run,
  ]);
});

test.each([
  ['open', { result: { taskId: 'other', status: 'failed' } }],
  ['open', { result: { taskId: 't', status: 'working' } }],
  ['open', { result: { taskId: 't', status: 'completed' } }],
  ['failed', { result: { taskId: 't', status: 'cancelled' } }],
  ['failed', { result: { taskId: 't', status: 'completed', result: { isError: true } } }],
  ['failed', { method: 'notifications/tasks/status', params: { taskId: 't', status: 'failed' } }],
  ['succeeded', { method: 'notifications/tasks', params: { taskId: 't', status: 'completed', result: {} } }],
])('a task is %s after %j', async (outcome, message) => {
  const { runs, run } = answered({ result: { task: { taskId: 't' } } });
  runs.onMessage(message);
  expect(await outcomeOf(run)).toBe(outcome);
});

test("under 2025-11-25, a task's note goes with the result that is fetched", async () => {
  const { runs, run, rewritten } = answered({ result: { task: { taskId: 't' } } });
  const _meta = { 'io.modelcontextprotocol/related-task': { taskId: 't' } };
  expect([rewritten, runs.onMessage({ id: 2, result: { content: [], _meta } })]).toEqual([
    undefined,
    { id: 2, result: { content: NOTED, _meta } },
  ]);
  expect([await outcomeOf(run), runs.isEmpty]).toEqual(['succeeded', true]);
});

test('a run that the client does not come back to ends after an hour, with no outcome', async () => {
  jest.useFakeTimers();
  const { runs, run } = answered({ result: { resultType: 'input_required', requestState: 's' } });
  jest.advanceTimersByTime(3_600_000);
  jest.useRealTimers();
  expect([await outcomeOf(run), runs.takeContinued(call({ requestState: 's' }))]).toEqual([
    'unknown',
    undefined,
  ]);
});
