import type { RouteName } from '@holdpoint/contracts';
import {
  type Admin,
  APPROVE,
  bash,
  claimOf,
  expiresIn,
  MAKE,
  REJECT,
  request,
  rules,
  User,
} from './api.fixture';

export interface RouteReply {
  route: RouteName;
  json: unknown;
}

/** Leaves a varied log of gates, tasks, access and policy. Returns what each route answered. */
export async function makeHistory(admin: Admin): Promise<RouteReply[]> {
  const answers: RouteReply[] = [];
  const through = <T extends User>(user: T): T =>
    new Proxy(user, {
      get:
        (target, route: RouteName & keyof User) =>
        async (...args: unknown[]) => {
          const json = await (target[route] as (...args: unknown[]) => Promise<unknown>).apply(target, args);
          answers.push({ route, json });
          return json;
        },
    });
  const boss = through(admin);

  await boss.getMe();
  await boss.saveMasking({ patterns: [{ name: 'ticket', pattern: 'TCK-[0-9]{6}' }] });
  await boss.getMasking();
  const agent = through(new User(admin.url, (await boss.addAgent({ name: 'ci' })).token, 'ci'));
  const ana = through(
    new User(admin.url, (await boss.addPerson({ name: 'Ana', roles: ['approver'] })).token, 'Ana'),
  );
  await boss.changeAgent('ci', { labels: { env: 'staging' } });
  await boss.changePerson('Ana', { agents: ['ci'] });
  await boss.saveGroup('ops', { members: ['Ana', 'admin'] });
  await boss.saveGroup('gone', { members: [] });
  await boss.removeGroup('gone');
  await boss.revokeToken((await boss.issueToken({ holder: { type: 'agent', name: 'ci' } })).id);
  await boss.issueNatsUser('ci');
  await boss.revokeNatsUser('ci');
  await boss.savePolicy(
    'ci',
    rules(
      { tool: 'Read', ruling: 'allow' },
      { tool: 'Drop', ruling: 'deny' },
      { tool: 'Fetch', ruling: 'review' },
      { tool: 'Pay', ruling: 'manual', approvers: ['ops'], quorum: 2 },
      { tool: 'Page', ruling: 'manual', remindAfterSeconds: 1, escalate: { afterSeconds: 1, to: ['ops'] } },
    ),
  );
  await boss.restorePolicy('ci', { version: 2 });
  await boss.testPolicy('ci', { ask: MAKE });

  const tool = (name: string) => ({ ask: { kind: 'tool' as const, name, args: { big: 2n ** 70n } } });
  const expiring = await agent.openGate(request({ ...tool('Page'), ...expiresIn(2) }));
  for (const name of ['Read', 'Drop', 'Fetch']) await agent.openGate(request(tool(name)));
  const pay = await agent.openGate(request(tool('Pay')));
  await ana.decideGate(pay.id, { ...APPROVE, onBehalfOf: { id: 'u1', name: 'Uma' } });
  await boss.decideGate(pay.id, APPROVE);

  const task = { key: 'odd \0 \ud800 key', title: 'Close TCK-123456' };
  const { id: taskId } = await agent.startTask(task);
  const granted = await agent.openGate(request({ task, labels: { odd: '\0' } }));
  await ana.decideGate(granted.id, { ...APPROVE, grant: true });
  await agent.claimGate(granted.id, claimOf());
  await agent.reportOutcome(granted.id, { result: 'succeeded', summary: 'Clean' });
  await agent.openGate(request({ task }));
  await boss.revokeGrant(taskId, granted.id);
  await agent.openGate(request({ task, ask: bash('terraform destroy') }));
  const stuck = await agent.openGate(request({ task, onBusy: 'supersede' }));
  await boss.reassignGate(stuck.id, { approvers: ['Ana'], reason: 'Away' });
  await ana.decideGate(stuck.id, REJECT);
  await agent.withdrawGate((await agent.openGate(request({ task }))).id);
  await agent.sendMessage(taskId, { text: 'Which one?' });
  await ana.sendMessage(taskId, { text: 'The first' });
  await boss.pinTask(taskId, { version: 1 });
  await boss.unpinTask(taskId);
  await ana.stopTask(taskId);
  await agent.restartTask(taskId, { prompt: 'Try \0 again', config: { model: 'small' } });
  await agent.endTask(taskId);
  const plan = await agent.openGate(request({ ask: { kind: 'plan', text: 'Edit it' } }));
  await admin.http('POST', `/v1/gates/${plan.id}/decision`, { ...APPROVE, mode: 'accept_edits' });
  await new User(admin.url, (await boss.addPerson({ name: 'Bo', roles: ['auditor'] })).token, 'Bo').http(
    'POST',
    `/v1/gates/${plan.id}/decision`,
    REJECT,
  );
  await boss.removePerson('Bo');
  await boss.removeAgent('default');

  await agent.getGate(expiring.id, { waitSeconds: 60 });
  await boss.getTask(taskId);
  await boss.getPolicy('ci');
  await boss.listPolicyVersions('ci');
  await boss.listGateEvents(granted.id);
  await boss.getGateTrace(granted.id);
  await boss.listTaskEvents(taskId);
  await boss.listMessages(taskId);
  for (const list of [
    'listGates',
    'listTasks',
    'listPeople',
    'listGroups',
    'listAgents',
    'listTokens',
  ] as const)
    await boss[list]();
  return answers;
}
