import { APPROVE, claimOf, codeOf, REJECT, request } from '@holdpoint/testing/api';
import { sql } from '@holdpoint/testing/tables';
import { startGateService } from '../gate-service.fixture';

let stack;

describe('the store module', () => {
  beforeAll(async () => {
    stack = await startGateService();
  });
  afterAll(() => stack?.stop());

  describe('a replica that runs ahead of the lock', () => {
    let replica, agent, here;

    beforeEach(async () => {
      [replica, agent] = await Promise.all([stack.startReplica(), stack.admin.newAgent()]);
      here = agent.at(replica);
    });
    afterEach(() => replica.stop());

    async function haveItAlone() {
      for (let commits = 0; commits < 5; commits++) await here.openGate(request());
    }

    it('gives no second verdict, and no second claim', async () => {
      const [first, second] = [await here.openGate(request()), await here.openGate(request())];
      const admin = stack.admin.at(replica);
      await admin.decideGate(second.id, APPROVE);
      await haveItAlone();
      await agent.claimGate(second.id, claimOf());
      expect(await codeOf(here.claimGate(second.id, claimOf()))).toBe('already_claimed');

      for (let times = 0; times < 4; times++) await haveItAlone();
      await stack.admin.decideGate(first.id, REJECT);
      expect(await codeOf(admin.decideGate(first.id, APPROVE))).toBe('already_settled');
    });

    it('finds a gate that it has never met, and does not open it again', async () => {
      const asked = request();
      const { id } = await agent.openGate(asked);
      await stack.admin.decideGate(id, REJECT);
      await haveItAlone();
      expect(await here.openGate(asked)).toMatchObject({ id, status: 'rejected' });
    });

    it('opens nothing in a stopped task that it has never met', async () => {
      const asked = request();
      const { task } = await agent.openGate(asked);
      await stack.admin.stopTask(task.id, {});
      await haveItAlone();
      expect(await codeOf(here.openGate(request({ task: asked.task })))).toBe('task_stopped');
    });
  });

  describe('the log', () => {
    it.each(["UPDATE gate.events SET body = ''", 'DELETE FROM gate.events', 'TRUNCATE gate.events'])(
      'refuses %s',
      (statement) => expect(sql(stack, statement)).rejects.toThrow('append-only'),
    );
  });
});
