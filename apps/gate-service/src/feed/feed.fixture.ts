import { eventually } from '@holdpoint/testing';
import { codeOf, request, unique } from '@holdpoint/testing/api';
import { logOf } from '@holdpoint/testing/tables';
import { startGateService } from '../gate-service.fixture';

let stack, admin, agent, other, approver, auditor, limited;

/** The events after a position, up to the first about `lastSubject`. */
async function readFeed(user, after, lastSubject) {
  const events = [];
  for await (const event of user.events({ after })) {
    events.push(event);
    if (event.subject === lastSubject) return events;
  }
}

describe('the feed module', () => {
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
    agent = await admin.newAgent();
    other = await admin.newAgent();
    approver = await admin.newPerson();
    auditor = await admin.newPerson({ roles: ['auditor'] });
    limited = await admin.newPerson({ agents: [other.name] });
  });
  afterAll(() => stack?.stop());

  describe('the event feed', () => {
    it("resumes after Last-Event-ID with the log's own bytes, and then goes on live", async () => {
      const start = (await logOf(stack)).length - 3;
      const response = await fetch(`${stack.url}/v1/events?after=0`, {
        headers: { authorization: `Bearer ${auditor.token}`, 'last-event-id': `${start}` },
      });
      const { id } = await agent.openGate(request());

      let text = '';
      for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
        text += chunk;
        if (text.includes(id) && text.endsWith('\n\n')) break;
      }

      const frames = (await logOf(stack)).map((body, index) => `id: ${index + 1}\ndata: ${body}`);
      expect(text.split('\n\n').filter((frame) => frame.startsWith('id:'))).toEqual(frames.slice(start));
      expect((await auditor.http('GET', `/v1/events?after=${frames.length + 1}`)).status).toBe(400);
    });

    it('shows each role only its own', async () => {
      const after = (await logOf(stack)).length;
      await admin.saveGroup('feed', { members: [] });
      const first = await agent.openGate(request());
      const last = await other.openGate(request());
      const subjectsFor = async (user) =>
        (await readFeed(user, after, last.id)).map(({ subject }) => subject);
      const [ofAgent, ofOther] = [first, last].map(({ id, task }) => [task.id, id]);

      expect(await subjectsFor(auditor)).toEqual(['feed', ...ofAgent, ...ofOther]);
      expect(await subjectsFor(approver)).toEqual([...ofAgent, ...ofOther]);
      expect(await subjectsFor(limited)).toEqual(ofOther);
      expect(await subjectsFor(other)).toEqual(ofOther);
    });

    it('ends when its token is revoked', async () => {
      const person = await admin.newPerson();
      const onConnect = jest.fn();
      const next = codeOf(person.events({ onConnect }).next());
      await eventually(() => expect(onConnect).toHaveBeenCalled());

      await admin.removePerson(person.name);
      await agent.openGate(request());

      expect(await next).toBe('unauthenticated');
    });
  });

  test("a change of someone's rights ends their feed, so that their page reads them again", async () => {
    const [person, stop] = [await admin.newPerson(), new AbortController()];
    let connections = 0;
    const feed = person.events({ signal: stop.signal, onConnect: () => connections++ }).next();
    await eventually(() => expect(connections).toBe(1));
    await admin.saveGroup(unique('group'), { members: [person.name] });
    await eventually(() => expect(connections).toBe(2));
    stop.abort();
    await feed;
  });
});
