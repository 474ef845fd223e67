import type { Agent, PolicyVersion } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { changePolicy, explain, grantOffer, riskOf } from '@holdpoint/policy';
import { Controller } from '@nestjs/common';
import { Authority, type Caller } from '../callers';
import { Directories, directoryIn, entryNamed, notFound } from '../directory';
import { type Answered, type Call, Input, Route } from '../http';
import { Ledger } from '../limits';
import { Redaction } from '../masking';
import { pageOfVersions, readPolicy } from './projection';
import { readWorkspaceRules } from './rules-projection';
import { callOf, policyOf } from './ruling';
import { assertPeopleFit, assertSound, savePolicy, versionOf } from './versions';

@Controller()
export class PolicyController {
  constructor(
    private readonly authority: Authority,
    private readonly database: Database,
    private readonly directories: Directories,
    private readonly redaction: Redaction,
    private readonly ledger: Ledger,
  ) {}

  @Route('savePolicy')
  async save(@Input() { caller, params: { name }, body }: Call<'savePolicy'>): Answered<'savePolicy'> {
    // A comment may hold a secret.
    const { source } = await this.redaction.mask(caller, { source: body.source });
    return this.authority.change(caller, async (unit, origin) => {
      const agent = await entryNamed(directoryIn(unit), 'agent', name);
      const policy = changePolicy(await policyOf(unit, agent), body);
      assertSound(policy);
      return savePolicy(unit, origin, name, { ...policy, source });
    });
  }

  @Route('restorePolicy')
  restore(@Input() { caller, params: { name }, body }: Call<'restorePolicy'>): Answered<'restorePolicy'> {
    return this.authority.change(caller, async (unit, origin) => {
      await entryNamed(directoryIn(unit), 'agent', name);
      return savePolicy(unit, origin, name, await versionOf(unit, name, body.version), body.version);
    });
  }

  @Route('getPolicy')
  async get(@Input() { caller, params: { name }, query }: Call<'getPolicy'>): Answered<'getPolicy'> {
    return this.read(caller, name, query.version ?? (await this.agent(caller, name)).policyVersion);
  }

  @Route('listPolicyVersions')
  async list(@Input() { caller, params, query }: Call<'listPolicyVersions'>): Answered<'listPolicyVersions'> {
    await this.agent(caller, params.name);
    return pageOfVersions(this.database, caller.workspace, params.name, query);
  }

  @Route('getWorkspaceRules')
  async rules(
    @Input() { caller, query: { version } }: Call<'getWorkspaceRules'>,
  ): Answered<'getWorkspaceRules'> {
    const rules = await readWorkspaceRules(this.database, caller.workspace, version);
    if (version !== undefined && rules.version !== version) throw notFound('version of the rules');
    return rules;
  }

  @Route('testPolicy')
  async test(@Input() { caller, params, body }: Call<'testPolicy'>): Answered<'testPolicy'> {
    const { draft, task, now: at, ...raw } = body;
    const agent = await this.agent(caller, params.name);
    const saved = await this.read(caller, agent.name, agent.policyVersion);
    const policy = draft ? { ...changePolicy(saved, draft), version: saved.version + 1 } : saved;
    if (draft) {
      assertSound(policy);
      await assertPeopleFit(this.directories.of(caller.workspace), agent.name, policy);
    }

    const asked = { ...raw, task: { ...task, key: task?.key ?? 'test' }, callId: 'test' };
    const { request, inspection } = await this.redaction.inspect(caller, asked);
    const { workspace } = caller;
    const now = await this.directories.of(workspace).now();
    const call = callOf(agent, asked, request, inspection, at ?? now);
    const { totals } = await this.ledger.accountOf({ sql: this.database, workspace, now }, call, policy);
    const rules = await readWorkspaceRules(this.database, workspace);
    const { ruling, trace } = explain(call, { ...policy, workspace: rules }, totals);
    return {
      ruling,
      risk: riskOf(inspection, policy),
      effects: inspection.effects,
      grantOffer: grantOffer({ ...call, ask: request.ask }, ruling),
      trace,
    };
  }

  private async read({ workspace }: Caller, agent: string, version: number): Promise<PolicyVersion> {
    const policy = await readPolicy(this.database, workspace, agent, version);
    if (!policy) throw notFound('policy version');
    return policy;
  }

  private agent({ workspace }: Caller, name: string): Promise<Agent> {
    return entryNamed(this.directories.of(workspace), 'agent', name);
  }
}
