import { invalidFields, type PolicyVersion } from '@holdpoint/contracts';
import { changePolicy, explain, grantOffer, riskOf } from '@holdpoint/policy';
import { Controller } from '@nestjs/common';
import { type Caller, notFound, originOf } from '../access/caller';
import { Redaction } from '../gates/redaction';
import { type Answered, type Call, Input, Route } from '../http/route';
import { pagePolicies, readPolicy } from '../store/policy-table';
import { Store } from '../store/store';
import { callOf, policyOf } from './ruling';
import { agentNamed, assertPeopleFit, assertSound, savePolicy, versionOf } from './versions';

@Controller()
export class PolicyController {
  constructor(
    private readonly store: Store,
    private readonly redaction: Redaction,
  ) {}

  @Route('savePolicy')
  save(@Input() { caller, params: { name }, body }: Call<'savePolicy'>): Answered<'savePolicy'> {
    return this.store.commitAs(caller, {}, async (batch) => {
      const policy = changePolicy(await policyOf(batch, await agentNamed(batch, name)), body);
      assertSound(policy);
      return savePolicy(batch, originOf(caller), name, { ...policy, source: body.source });
    });
  }

  @Route('restorePolicy')
  restore(@Input() { caller, params: { name }, body }: Call<'restorePolicy'>): Answered<'restorePolicy'> {
    return this.store.commitAs(caller, {}, async (batch) => {
      await agentNamed(batch, name);
      return savePolicy(
        batch,
        originOf(caller),
        name,
        await versionOf(batch, name, body.version),
        body.version,
      );
    });
  }

  @Route('getPolicy')
  async get(@Input() { caller, params, query }: Call<'getPolicy'>): Answered<'getPolicy'> {
    return this.read(
      caller,
      params.name,
      query.version ?? (await this.agent(caller, params.name)).policyVersion,
    );
  }

  @Route('listPolicyVersions')
  async versions(
    @Input() { caller, params, query }: Call<'listPolicyVersions'>,
  ): Answered<'listPolicyVersions'> {
    await this.agent(caller, params.name);
    return pagePolicies(this.store.database, caller.workspace, params.name, query);
  }

  @Route('testPolicy')
  async test(
    @Input() { caller, params, body: { draft, task, ...raw } }: Call<'testPolicy'>,
  ): Answered<'testPolicy'> {
    const agent = await this.agent(caller, params.name);
    const saved = await this.read(caller, agent.name, agent.policyVersion);
    const policy = draft ? { ...changePolicy(saved, draft), version: saved.version + 1 } : saved;
    if (draft) {
      assertSound(policy);
      await assertPeopleFit(this.store.directory(caller.workspace), agent.name, policy);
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

  @Route('getMasking')
  async masking(@Input() { caller }: Call<'getMasking'>): Answered<'getMasking'> {
    return { patterns: await this.store.directory(caller.workspace).patterns() };
  }

  @Route('saveMasking')
  async saveMasking(@Input() { caller, body }: Call<'saveMasking'>): Answered<'saveMasking'> {
    const errors = await this.redaction.checkPatterns(body.patterns);
    if (errors.length > 0) throw invalidFields(errors);
    await this.store.commitAs(caller, {}, (batch) =>
      batch.record('holdpoint.masking.saved.v1', caller.workspace, { ...originOf(caller), ...body }),
    );
    return body;
  }

  private async agent({ workspace }: Caller, name: string) {
    const agent = await this.store.directory(workspace).find('agent', name);
    if (!agent) throw notFound('agent');
    return agent;
  }

  private async read({ workspace }: Caller, agent: string, version: number): Promise<PolicyVersion> {
    const policy = await readPolicy(this.store.database, workspace, agent, version);
    if (!policy) throw notFound('policy version');
    return policy;
  }
}
