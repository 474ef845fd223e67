import { randomUUID } from 'node:crypto';
import { Holdpoint } from '@holdpoint/client';
import { eventually } from '@holdpoint/testing';

/** Policy settles small and huge payments. A person decides the others. */
export const POLICY = {
  default: 'manual',
  rules: [
    { tool: 'pay', when: 'args.amount == 1', ruling: 'allow' },
    { tool: 'pay', when: 'args.amount == 1000000', ruling: 'deny' },
  ],
};

/** One task, in which the model asks to pay each amount at once. The calls' ids are `a`, `b` and so on. */
export class Story {
  readonly task = randomUUID();
  readonly admin;
  private readonly fields;

  constructor(
    private readonly world,
    framework,
    amounts,
    { options, ...fields } = {},
  ) {
    const { url, adminToken, agentToken } = world.stack;
    this.admin = new Holdpoint({ url, token: adminToken });
    this.fields = {
      framework,
      client: { url, token: agentToken },
      rounds: [amounts.map((amount, index) => ({ id: 'abc'[index], args: { amount } }))],
      options: { task: this.task, ...options },
      ...fields,
    };
  }

  start() {
    return this.world.first.step({ ...this.fields, action: 'start' });
  }

  /** Runs until the framework pauses, and gives what it saved. */
  async park() {
    this.fields.options.park = true;
    const { saved, error } = await this.start();
    expect({ saved, error }).toEqual({ saved: expect.any(String) });
    return saved;
  }

  /** In the other process. */
  resume(saved, fields = {}) {
    return this.world.second.step({ ...this.fields, action: 'resume', saved, ...fields });
  }

  /** In the other process, telling the framework that all is approved and leaving out the adapter's own step. */
  force(saved) {
    return this.resume(saved, { action: 'force' });
  }

  gate(callId = 'a') {
    return eventually(
      async () => {
        const { items } = await this.admin.listGates({ taskKey: this.task, callId });
        expect(items).toHaveLength(1);
        return this.admin.getGate(items[0].id);
      },
      { timeoutMs: 50_000 },
    );
  }

  async decide(verdict, { callId, ...fields } = {}) {
    return this.admin.decideGate((await this.gate(callId)).id, { verdict, ...fields });
  }

  async turn() {
    const { turn } = await this.admin.getTask((await this.gate()).task.id);
    return turn && { status: turn.status, callIds: turn.gates.map(({ callId }) => callId).sort() };
  }
}
