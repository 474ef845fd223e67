import { eventually } from '@holdpoint/testing';
import { statusOf } from '../gate/words';
import { asEnded } from './endings';
import { pending, trackPending } from './pending';

let mockFeed;
let mockGate;
jest.mock('../api/client', () => ({
  client: {
    listGates: async function* () {
      yield mockGate;
    },
  },
}));
jest.mock('../api/clock', () => ({ sleep: async () => undefined }));
jest.mock('../api/session', () => ({ rights: { get: () => '', subscribe: () => () => undefined } }));
jest.mock('../api/feed', () => ({
  connection: { subscribe: () => () => undefined },
  listen(listener) {
    mockFeed = listener;
    return () => undefined;
  },
}));

const tell = (what, data) =>
  mockFeed.event({
    type: `holdpoint.gate.${what}.v1`,
    subject: mockGate.id,
    data: { awaiting: null, status: 'withdrawn', ...data },
  });

test.each([
  ['answered_at_terminal', 'approve', 'Yes at the terminal'],
  ['agent_ended', 'reject', 'No at the terminal'],
  ['task_stopped', 'approve', 'Withdrawn too late'],
])(
  'the row of a gate withdrawn as %s follows a later "%s" at the terminal',
  async (reason, verdict, words) => {
    mockGate = { id: reason, kind: 'tool', status: 'pending', terminal: { mayAnswer: true } };
    const leaving = new AbortController();
    trackPending({ onArrival() {}, onStuck() {} }, leaving.signal);
    mockFeed.connected();
    await eventually(() => expect(pending.get().gates?.size).toBe(1));

    let drawn;
    const stop = pending.subscribe(() => ([drawn] = statusOf(asEnded(mockGate))));
    tell('withdrawn', { withdrawal: { reason } });
    await eventually(() => expect(drawn).toBe('Withdrawn'));
    tell('answered-at-terminal', { answer: { verdict, by: { name: 'desk' } } });
    stop();
    leaving.abort();
    expect(drawn).toBe(words);
  },
);
