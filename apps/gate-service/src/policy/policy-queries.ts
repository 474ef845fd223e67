import type {
  Agent,
  Page,
  PageQuery,
  PolicyTest,
  PolicyTestRequest,
  PolicyVersion,
} from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { changePolicy, explain, grantOffer, riskOf } from '@holdpoint/policy';
import { Injectable } from '@nestjs/common';
import type { Caller } from '../callers';
import { Directories, entryNamed, notFound } from '../directory';
import { Redaction } from '../masking';
import { pageOf } from '../store';
import { readPolicy } from './projection';
import { callOf } from './ruling';
import { assertPeopleFit, assertSound } from './versions';

@Injectable()
export class PolicyQueries {
  constructor(
    private readonly database: Database,
    private readonly directories: Directories,
    private readonly redaction: Redaction,
  ) {}

  /** By default the newest. */
  async read(caller: Caller, agent: string, version?: number): Promise<PolicyVersion> {
    version ??= (await this.agent(caller, agent)).policyVersion;
    const policy = await readPolicy(this.database, caller.workspace, agent, version);
    if (!policy) throw notFound('policy version');
    return policy;
  }

  async versions(caller: Caller, agent: string, { limit, cursor }: PageQuery): Promise<Page<PolicyVersion>> {
    await this.agent(caller, agent);
    const rows = await this.database.query<{ position: number; policy: string }>(
      `SELECT version AS position, policy FROM gate.policies
       WHERE workspace = $1 AND agent = $2 AND ($3::bigint IS NULL OR version < $3) ORDER BY version DESC LIMIT $4`,
      [caller.workspace, agent, cursor, limit + 1],
    );
    return pageOf(rows, limit, ({ policy }) => JSON.parse(policy) as PolicyVersion);
  }

  async test(caller: Caller, name: string, { draft, task, ...raw }: PolicyTestRequest): Promise<PolicyTest> {
    const agent = await this.agent(caller, name);
    const saved = await this.read(caller, agent.name, agent.policyVersion);
    const policy = draft ? { ...changePolicy(saved, draft), version: saved.version + 1 } : saved;
    if (draft) {
      assertSound(policy);
      await assertPeopleFit(this.directories.of(caller.workspace), agent.name, policy);
    }

    const asked = { ...raw, task: { ...task, key: task?.key ?? 'test' }, callId: 'test' };
    const { request, inspection } = await this.redaction.inspect(caller, asked);
    const call = callOf(agent, asked, request, inspection);
    const { ruling, trace } = explain(call, policy);
    return {
      ruling,
      risk: riskOf(inspection, policy),
      grantOffer: grantOffer({ ...call, ask: request.ask }, ruling),
      trace,
    };
  }

  private agent({ workspace }: Caller, name: string): Promise<Agent> {
    return entryNamed(this.directories.of(workspace), 'agent', name);
  }
}
