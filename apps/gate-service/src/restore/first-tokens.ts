import type { Sql, Transaction } from '@holdpoint/database';
import { hashToken } from '../access/secrets';
import { issueToken } from '../access/tokens';
import { type FirstTokens, OPERATOR } from '../access/workspaces';
import { inBatch } from './settle';

export async function wasIssued(sql: Sql, token: string): Promise<boolean> {
  return (await sql.query('SELECT FROM gate.token_hashes WHERE hash = $1', [hashToken(token)])).length > 0;
}

/** New tokens for the person `admin` and the agent `default`, where the workspace still has them. */
export function reissueFirstTokens(sql: Transaction, workspace: string): Promise<Partial<FirstTokens>> {
  return inBatch(sql, workspace, async (batch) => {
    const issue = async (type: 'person' | 'agent', name: string) =>
      (await batch.directory.find(type, name)) &&
      (await issueToken(batch, OPERATOR, { holder: { type, name }, label: 'Issued by a restore' })).token;
    return { adminToken: await issue('person', 'admin'), agentToken: await issue('agent', 'default') };
  });
}
