// "Always in this project": a grant is given, used from other tasks, and revoked while they ask.
import { setTimeout as delay } from 'node:timers/promises';
import type { Gate } from '@holdpoint/client';
import type { Random } from '../random';
import type { Stage } from './call';
import { CANARY } from './secrets';

const GRANTED = 'npm test';
const USES = 4;

export async function playLastingGrant(stage: Stage, random: Random, key: string, adminToken: string) {
  const { recorder, cast, secrets } = stage;
  const project = `/srv/${key}`;
  const rival = random.pick(cast.approvers);

  async function open(task: string, { command = GRANTED, cwd = project } = {}): Promise<Gate | undefined> {
    const body = {
      task: { key: `${key}-${task}` },
      callId: 'call',
      intent: `${CANARY} uses ${secrets.text(random.fork(task))} for that`,
      ask: { kind: 'tool', name: 'Bash', args: { command }, context: { cwd } },
      timeout: { mode: 'hold' },
    };
    return (
      (await recorder.persist({ kind: 'open' }, { token: cast.coderToken, path: '/v1/gates', body }))?.gate ??
      undefined
    );
  }
  const decide = (
    { id }: Gate,
    by: string,
    token: string,
    body: { verdict: 'approve' | 'reject'; grant?: string },
  ) =>
    recorder.persist(
      { kind: 'decide', gateId: id, by, verdict: body.verdict, grantId: body.grant && id },
      { token, path: `/v1/gates/${id}/decision`, body },
    );
  async function use(task: string, afterMs: number, call?: Parameters<typeof open>[1]): Promise<void> {
    await delay(afterMs);
    const gate = await open(task, call);
    if (gate?.status === 'pending') await decide(gate, rival.name, rival.token, { verdict: 'reject' });
  }

  const first = await open('first');
  if (!first) return;
  const [given] = await Promise.all([
    decide(first, 'admin', adminToken, { verdict: 'approve', grant: 'project' }),
    random.chance(20) && decide(first, rival.name, rival.token, { verdict: 'reject' }),
    use('early', 0),
  ]);
  await Promise.all([
    use('same', 0),
    use('elsewhere', 0, { cwd: `${project}-copy` }),
    // A grant is for effects, and a build has the same one as a test.
    use('other', 0, { command: 'npm install left-pad' }),
  ]);
  if (!given) return;
  const revoke = { token: rival.token, path: `/v1/grants/${first.id}`, method: 'DELETE' } as const;
  const soon = () => random.between(0, 100);
  await Promise.all([
    ...Array.from({ length: USES }, (_, n) => use(`racing-${n}`, soon())),
    delay(soon()).then(() => recorder.persist({ kind: 'revoke', grantId: first.id }, revoke)),
  ]);
  await use('late', 0);
}
