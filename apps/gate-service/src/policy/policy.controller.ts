import { changePolicy } from '@holdpoint/policy';
import { Controller } from '@nestjs/common';
import { Authority, originOf } from '../callers';
import { directoryIn, entryNamed } from '../directory';
import { type Answered, type Call, Input, Route } from '../http';
import { Redaction } from '../masking';
import { PolicyQueries } from './policy-queries';
import { policyOf } from './ruling';
import { assertSound, savePolicy, versionOf } from './versions';

@Controller()
export class PolicyController {
  constructor(
    private readonly authority: Authority,
    private readonly redaction: Redaction,
    private readonly queries: PolicyQueries,
  ) {}

  @Route('savePolicy')
  async save(@Input() { caller, params: { name }, body }: Call<'savePolicy'>): Answered<'savePolicy'> {
    // A comment may hold a secret.
    const { source } = await this.redaction.mask(caller, { source: body.source });
    return this.authority.commit(caller, async (unit) => {
      const policy = changePolicy(
        await policyOf(unit, await entryNamed(directoryIn(unit), 'agent', name)),
        body,
      );
      assertSound(policy);
      return savePolicy(unit, originOf(caller), name, { ...policy, source });
    });
  }

  @Route('restorePolicy')
  restore(@Input() { caller, params: { name }, body }: Call<'restorePolicy'>): Answered<'restorePolicy'> {
    return this.authority.commit(caller, async (unit) => {
      await entryNamed(directoryIn(unit), 'agent', name);
      return savePolicy(
        unit,
        originOf(caller),
        name,
        await versionOf(unit, name, body.version),
        body.version,
      );
    });
  }

  @Route('getPolicy')
  get(@Input() { caller, params, query }: Call<'getPolicy'>): Answered<'getPolicy'> {
    return this.queries.read(caller, params.name, query.version);
  }

  @Route('listPolicyVersions')
  versions(@Input() { caller, params, query }: Call<'listPolicyVersions'>): Answered<'listPolicyVersions'> {
    return this.queries.versions(caller, params.name, query);
  }

  @Route('testPolicy')
  test(@Input() { caller, params, body }: Call<'testPolicy'>): Answered<'testPolicy'> {
    return this.queries.test(caller, params.name, body);
  }
}
