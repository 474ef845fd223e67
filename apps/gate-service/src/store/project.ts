import type { Agent, Fact } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { Directory } from './directory';
import { accountKey } from './ids';
import { writePolicy } from './policy-table';

/** Applies one event to the directory, policies and messages. Gates and tasks are written in bulk from their state. */
export async function project(
  sql: Sql,
  workspace: string,
  { type, time, data }: Fact,
  position: number,
): Promise<void> {
  const directory = new Directory(sql, workspace);
  const changeAgent = async (name: string, change: Partial<Agent>) => {
    const agent = await directory.find('agent', name);
    if (agent) await directory.put('agent', name, { ...agent, ...change }, position);
  };

  switch (type) {
    case 'holdpoint.person.added.v1':
    case 'holdpoint.person.changed.v1':
      return directory.put('person', data.person.name, data.person, position);
    case 'holdpoint.person.removed.v1':
      return directory.remove('person', data.name);
    case 'holdpoint.group.saved.v1':
      return directory.put('group', data.group.name, data.group, position);
    case 'holdpoint.group.removed.v1':
      return directory.remove('group', data.name);
    case 'holdpoint.agent.added.v1':
      return directory.put('agent', data.agent.name, { ...data.agent, policyVersion: 0 }, position);
    case 'holdpoint.agent.changed.v1':
      return changeAgent(data.name, { labels: data.labels, ...(data.owner && { owner: data.owner }) });
    case 'holdpoint.agent.removed.v1':
      return directory.remove('agent', data.name);
    case 'holdpoint.policy.saved.v1': {
      const { agent, version, policy, source, by, restoredFrom } = data;
      await writePolicy(sql, workspace, {
        agent,
        version,
        ...policy,
        source,
        savedAt: time,
        savedBy: by,
        restoredFrom,
      });
      return changeAgent(agent, { policyVersion: version });
    }
    case 'holdpoint.token.issued.v1':
    case 'holdpoint.token.revoked.v1':
      return directory.put('token', data.token.id, data.token, position);
    case 'holdpoint.nats-user.issued.v1':
      return directory.put('nats-user', data.agent, { agent: data.agent }, position);
    case 'holdpoint.nats-user.revoked.v1':
      return directory.remove('nats-user', data.agent);
    case 'holdpoint.chat.linked.v1':
      return directory.put('chat-link', accountKey(data.link.account), data.link, position);
    case 'holdpoint.chat.unlinked.v1':
      return directory.remove('chat-link', accountKey(data.link.account));
    case 'holdpoint.masking.saved.v1':
      return directory.put('masking', 'masking', { patterns: data.patterns }, position);
    case 'holdpoint.task.messaged.v1':
      await sql.query('INSERT INTO gate.messages VALUES ($1, $2, $3, $4, $5)', [
        workspace,
        data.task.id,
        position,
        data.message.id,
        data.message.from.type,
      ]);
      return;
    default:
      return;
  }
}
