import type { LoggedEvent } from '@holdpoint/contracts';
import type { Context } from '../context';
import { Planner } from './planner';

const event = (name: string, subject: string, status: string) =>
  ({
    type: `holdpoint.gate.${name}.v1`,
    subject,
    workspace: 'default',
    time: new Date().toISOString(),
    data: { status, awaiting: status === 'pending' ? 'person' : null, task: { id: 'task' } },
  }) as LoggedEvent;

describe('a notifier that is behind, as after the loss of the broker', () => {
  it('asks only about the gates that still wait, and still looks again at the cards of the others', async () => {
    const [asked, prompted] = [[] as string[], [] as string[]];
    const context = {
      gates: {
        facts: async (_workspace: string, gateId: string) => void asked.push(gateId),
        pendingAmong: async (_workspace, ids) => new Set(ids.filter((id) => id !== 'settled later')),
      },
      posts: { prompt: async (subjects: string[]) => void prompted.push(...subjects) },
    };

    await new Planner(context as unknown as Context, new Date(0)).onEvents([
      event('requested', 'settled', 'pending'),
      event('requested', 'waiting', 'pending'),
      event('requested', 'settled later', 'pending'),
      event('decided', 'settled', 'approved'),
    ]);

    expect(asked).toEqual(['waiting']);
    expect(prompted).toContain('settled');
  });
});
