import type { Sql, Transaction } from '@holdpoint/database';
import { hashToken } from '../callers';
import { directoryIn } from '../directory';
import { issueToken } from '../tokens';
import { inUnitOfWork } from './settle';
import { type FirstTokens, OPERATOR } from './workspaces';

export async function wasIssued(sql: Sql, token: string): Promise<boolean> {
  return (await sql.query('SELECT FROM gate.token_hashes WHERE hash = $1', [hashToken(token)])).length > 0;
}

/** New tokens for the person `admin` and the agent `default`, where the workspace still has them. */
export function reissueFirstTokens(sql: Transaction, workspace: string): Promise<Partial<FirstTokens>> {
  return inUnitOfWork(sql, workspace, async (unit) => {
    const issue = async (type: 'person' | 'agent', name: string) =>
      (await directoryIn(unit).find(type, name)) &&
      (await issueToken(unit, OPERATOR, { holder: { type, name }, label: 'Issued by a restore' })).token;
    return { adminToken: await issue('person', 'admin'), agentToken: await issue('agent', 'default') };
  });
}
