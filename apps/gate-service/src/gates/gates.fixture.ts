import { APPROVE, codeOf, request, untilWoken } from '@holdpoint/testing/api';
import { historyOf, runnerSeen, sql } from '@holdpoint/testing/tables';
import { Client } from 'pg';
import { startGateService } from '../gate-service.fixture';

let stack, admin, agent, database;

const idsOf = ({ items }) => items.map(({ id }) => id);

describe('the gates module', () => {
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
    agent = await admin.newAgent();
    database = new Client(stack.databaseUrl);
    await database.connect();
  });
  afterAll(async () => {
    await database?.end();
    await stack?.stop();
  });

  test('a task whose snapshot has an older format is folded again from the log', async () => {
    const agent = await admin.newAgent();
    const { id, task } = await agent.openGate(request());
    await database.query('UPDATE gate.workspaces SET position = position');
    await database.query(
      `UPDATE gate.tasks SET format = 0, state = (state::jsonb - 'denials' - 'grants')::text WHERE id = $1`,
      [task.id],
    );

    expect((await admin.listTasks({ agent: agent.name })).items).toMatchObject([{ grants: [] }]);
    expect(await admin.decideGate(id, APPROVE)).toMatchObject({ status: 'approved' });
  });

  describe('a lease', () => {
    it("lapses when its runner goes, not while it waits, and a person's wait does not renew it", async () => {
      const kept = await agent.openGate(request({ leaseSeconds: 2 }));
      const runner = new AbortController();
      const waiting = agent.getGate(kept.id, { waitSeconds: 60, signal: runner.signal }).catch(() => 'gone');
      const seenFirst = await runnerSeen(admin, kept.id);
      const abandoned = await agent.openGate(request({ leaseSeconds: 2 }));
      const LOST = { status: 'withdrawn', withdrawal: { reason: 'runner_lost' } };

      expect(await admin.getGate(abandoned.id, untilWoken())).toMatchObject(LOST);
      const { status, runnerSeenAt } = await admin.getGate(kept.id);
      expect([status, runnerSeenAt > seenFirst]).toEqual(['pending', true]);

      runner.abort();
      expect(await waiting).toBe('gone');
      expect(await admin.getGate(kept.id, untilWoken())).toMatchObject(LOST);
    });
  });

  describe('lists', () => {
    const ODD = 'a\0b \\u0000 \'%_" {x,y} 💥';
    let lister, odd, plan, approved;

    beforeAll(async () => {
      lister = await admin.newAgent();
      odd = await lister.openGate(
        request({ task: { key: ODD }, callId: ODD, labels: { env: ODD, tier: 'a:b' } }),
      );
      plan = await lister.openGate(
        request({ ask: { kind: 'plan', text: 'Do it' }, labels: { tier: 'a:b' } }),
      );
      approved = await lister.openGate(request());
      await admin.decideGate(approved.id, APPROVE);
    });

    it('filter by each field, whatever characters it holds', async () => {
      const expectFound = async (filter, ...gates) =>
        expect([filter, idsOf(await admin.listGates({ agent: lister.name, ...filter }))]).toEqual([
          filter,
          gates.map(({ id }) => id),
        ]);

      await expectFound({}, approved, plan, odd);
      await expectFound({ status: 'pending' }, plan, odd);
      await expectFound({ kind: 'plan' }, plan);
      await expectFound({ taskId: plan.task.id }, plan);
      await expectFound({ taskKey: ODD }, odd);
      await expectFound({ callId: ODD }, odd);
      await expectFound({ callId: '%' });
      await expectFound({ label: 'tier:a:b' }, plan, odd);
      await expectFound({ label: ['tier:a:b', `env:${ODD}`] }, odd);
      await expectFound({ decidedBy: 'admin' }, approved);
      await expectFound({ decidedBy: (await admin.getMe()).id }, approved);
      await expectFound({ since: plan.requestedAt, until: plan.requestedAt }, plan);
      await expectFound({ idPrefix: odd.id.slice(0, 10) }, odd);
      expect(idsOf(await lister.listTasks({ key: ODD }))).toEqual([odd.task.id]);
    });

    it('keep a cursor valid as gates arrive', async () => {
      const first = await lister.listGates({ limit: 2 });
      await lister.openGate(request());
      const second = await lister.listGates({ limit: 2, cursor: first.nextCursor });

      expect([idsOf(first), idsOf(second)]).toEqual([[approved.id, plan.id], [odd.id]]);
      expect(second.nextCursor).toBeNull();
    });

    it('answer odd input with a page or a problem, never a failure', async () => {
      const values = [
        '',
        '%00',
        'a:%00',
        '%ED%A0%80',
        '%ff',
        "'%3B--",
        '%5C',
        '-1',
        '0',
        '1e3',
        '9'.repeat(15),
        '9'.repeat(30),
        '0000-01-01T00:00:00Z',
        '9999-12-31T23:59:59.9999999-23:59',
        'x'.repeat(5000),
      ];
      const fields = {
        '/v1/gates':
          'cursor limit status agent taskId taskKey callId label decidedBy since until idPrefix __proto__',
        '/v1/tasks': 'cursor agent key hasGrants idPrefix',
        [`/v1/tasks/${odd.task.id}/messages`]: 'cursor after from',
        [`/v1/tasks/${odd.task.id}/events`]: 'cursor limit',
        [`/v1/gates/${approved.id}`]: 'wait',
        '/v1/people': 'cursor',
        '/v1/agents/default/policy': 'version',
        '/v1/agents/default/policy/versions': 'cursor',
      };
      const starts = [
        ...Object.entries(fields).flatMap(([path, names]) =>
          names.split(' ').map((name) => `${path}?${name}=`),
        ),
        '/v1/gates/',
        '/v1/tasks/',
      ];

      const failures = [];
      for (const start of starts) {
        const check = async (value) => {
          const { status, json } = await admin.http('GET', start + value);
          if (status !== 200 && !['invalid_request', 'not_found'].includes(json.code))
            failures.push(start + value);
        };
        await Promise.all(values.map(check));
      }
      expect(failures).toEqual([]);
    });
  });

  describe('a gate with an event from a newer version', () => {
    async function openFromTheFuture(runner, fields) {
      const gate = await runner.openGate(request(fields));
      await sql(
        stack,
        `WITH head AS (UPDATE gate.workspaces SET position = position + 1 WHERE name = 'default' RETURNING position)
       INSERT INTO gate.events
       SELECT workspace, head.position, stream, 2, $2::text, agent, task,
         (gate.whole(body)::jsonb || jsonb_build_object('type', $2::text, 'position', head.position::text, 'streamversion', 2))::text
       FROM gate.events, head WHERE stream = $1`,
        [`gate-${gate.id}`, 'holdpoint.gate.frozen.v1'],
      );
      return gate;
    }

    it('answers 503 and is left alone, while commands beside it go through', async () => {
      const { id } = await openFromTheFuture(await admin.newAgent());
      const neighbours = await Promise.all([1, 2, 3].map(() => agent.openGate(request())));

      const codes = await Promise.all(
        [{ id }, ...neighbours].map(({ id }) => codeOf(admin.decideGate(id, APPROVE))),
      );

      expect(codes).toEqual(['unavailable', 'ok', 'ok', 'ok']);
      const { status, json } = await admin.http('GET', `/v1/gates/${id}`);
      expect([status, json.detail]).toEqual([503, expect.stringContaining('newer Holdpoint')]);
      expect(await historyOf(stack, id)).toEqual(['gate.requested', 'gate.frozen']);
    });
  });
});
