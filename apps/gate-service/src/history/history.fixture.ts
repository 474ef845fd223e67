import { APPROVE, claimOf, REJECT, request, rules } from '@holdpoint/testing/api';
import { Client } from 'pg';
import { startGateService } from '../gate-service.fixture';

let stack, admin, database;

const under = (terms) => rules({ tool: 'Bash', ruling: 'manual', ...terms });

const gateIds = async (filter) => (await admin.listGates(filter)).items.map(({ id }) => id).sort();

const sorted = (...gates) => gates.map(({ id }) => id).sort();

describe('the history module', () => {
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
    database = new Client(stack.databaseUrl);
    await database.connect();
  });
  afterAll(async () => {
    await database?.end();
    await stack?.stop();
  });

  describe('history', () => {
    it("finds each of a person's verdicts, whatever became of the gate, also in rows that 0.1.0 wrote", async () => {
      const [maria, agent] = [await admin.newPerson({ name: 'Maria' }), await admin.newAgent()];
      const quorum = await admin.newAgent(under({ quorum: 2 }));
      const [run, refused] = [await agent.openGate(request()), await agent.openGate(request())];
      const [vetoed, short] = [await quorum.openGate(request()), await quorum.openGate(request())];
      for (const { id } of [run, vetoed, short]) await maria.decideGate(id, APPROVE);
      await agent.claimGate(run.id, claimOf());
      const { at } = (await admin.decideGate(vetoed.id, REJECT)).decision;
      await maria.decideGate(refused.id, REJECT);
      await database.query(
        "UPDATE gate.gates SET verdicts = NULL, indexed_version = NULL, decided_by = '{}'",
      );

      expect(await gateIds({ decidedBy: 'maria', verdict: 'approve' })).toEqual(sorted(run, vetoed, short));
      expect(await gateIds({ decidedBy: 'Maria', decidedSince: at })).toEqual([refused.id]);
      expect(await gateIds({ agent: quorum.name, verdict: 'reject', decidedUntil: at })).toEqual([vetoed.id]);
      expect(await gateIds({ agent: quorum.name, verdict: 'approve' })).toEqual([]);
      expect(await admin.findDecider('maria')).toEqual({ name: 'Maria' });
      await expect(admin.findDecider('Mraia')).rejects.toThrow('no such person');
    });

    it('takes a label with either sign, and with a comma', async () => {
      const agent = await admin.newAgent();
      const { id } = await agent.openGate(request({ labels: { env: 'a:b=c', regions: 'eu,us' } }));
      expect(await gateIds({ label: ['env=a:b=c', 'regions:eu,us'] })).toEqual([id]);
    });

    it('lists an erased gate under the time at which it was opened', async () => {
      const agent = await admin.newAgent();
      const { id, requestedAt } = await agent.openGate(request());
      await admin.decideGate(id, REJECT);
      await admin.eraseGate(id, { reason: 'Said "requestedAt":"never"' });
      const erased = async (filter) => (await admin.listErasedGates({ agent: agent.name, ...filter })).items;

      expect(await erased({ until: requestedAt })).toMatchObject([{ gateId: id, requestedAt }]);
      expect(await erased({ since: new Date(Date.parse(requestedAt) + 1) })).toEqual([]);
      expect((await (await admin.newPerson({ agents: ['default'] })).listErasedGates()).items).toEqual([]);
    });
  });

  test('a row of the index whose gate has no events does not fail a search', async () => {
    const agent = await admin.newAgent();
    const { id } = await agent.openGate(request());
    await admin.decideGate(id, REJECT);
    await database.query(
      `INSERT INTO gate.gates SELECT (jsonb_populate_record(g, '{"id": "stray", "indexed_version": null}')).*
     FROM gate.gates g WHERE id = $1`,
      [id],
    );
    expect(await gateIds({ agent: agent.name, verdict: 'reject' })).toEqual([id]);
  });
});
