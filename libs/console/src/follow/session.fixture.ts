import { aDecision, aGate } from '../gate.fixture';
import { textOf } from '../text/line';
import { FollowSession } from './session';

export const ME = { id: 'admin-id', name: 'admin', roles: ['admin'] };
export const settled = (gate, decision) => ({
  ...gate,
  status: 'approved',
  awaiting: null,
  decision: aDecision(decision),
});
const eventOf = (what, gate) => ({
  type: `holdpoint.gate.${what}.v1`,
  subject: gate.id,
  time: gate.requestedAt,
  data: gate,
});

// The order of inputs is the subject here, so the server is a stand-in. The end-to-end tests use the real one.
export async function following(pending, me = ME) {
  const gates = new Map(pending.map((gate) => [gate.id, gate]));
  const client = {
    listGates({ idPrefix = '', status }) {
      const items = [...gates.values()].filter(
        (gate) => gate.id.startsWith(idPrefix) && gate.status === (status ?? gate.status),
      );
      return Object.assign(items.toReversed(), { items });
    },
    listTasks: async ({ key }) => ({ items: key === 'run-42' ? [aGate().task] : [] }),
    getMe: async () => me,
    getGate: async (id) => gates.get(id),
    decideGate: jest.fn(async (id, request) => settled(gates.get(id), request)),
  };
  const seen = { text: '', prompt: null };
  const screen = {
    print: (lines) => (seen.text += lines.map((each) => `${textOf(each)}\n`).join('')),
    prompt: (prompt) => (seen.prompt = prompt && textOf(prompt)),
    linger: jest.fn(async () => undefined),
  };
  const session = new FollowSession(client, me, screen);
  await session.catchUp();
  const happen = (what, gate) => gates.set(gate.id, gate) && session.event(eventOf(what, gate));
  return {
    session,
    seen,
    screen,
    happen,
    decideGate: client.decideGate,
    type: (text) => session.line(text, session.ticket()),
  };
}
