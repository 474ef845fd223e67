import { type Config, type ConfigResult, invalidFields } from '@holdpoint/contracts';
import { checkConfig } from '@holdpoint/policy';
import { Controller, Inject } from '@nestjs/common';
import { Authority, type Caller } from '../callers';
import { type Answered, type Call, Input, Route } from '../http';
import { Redaction } from '../masking';
import { SETTINGS, type Settings } from '../settings';
import { applyConfig, patternsAfter } from './apply';
import { Applying } from './applying';
import { configIn } from './export';
import { Secrets } from './secrets';
import { logWebhooks, type Staged, Webhooks } from './webhooks';

/** Thrown to roll a dry run back. It has run the very commands that the real one would, so it meets the same refusals. */
class Rehearsed extends Error {
  constructor(readonly result: ConfigResult) {
    super('A dry run was rolled back.');
  }
}

const WEBHOOKS_FOLLOW =
  'notifier-webhook did not answer after the commit. The changes to webhooks take effect when it is back.';

@Controller()
export class ConfigController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly authority: Authority,
    private readonly redaction: Redaction,
    private readonly secrets: Secrets,
    private readonly webhooks: Webhooks,
  ) {}

  @Route('exportConfig')
  async export(@Input() { caller }: Call<'exportConfig'>): Answered<'exportConfig'> {
    const config = await this.secrets.hide(caller, await this.saved(caller));
    return { ...config, webhooks: await this.webhooks.export(caller.workspace) };
  }

  @Route('applyConfig')
  async apply(@Input() { caller, body }: Call<'applyConfig'>): Answered<'applyConfig'> {
    const { workspace } = caller;
    const { dryRun = false, prune = false, ...sent } = body;
    const config = await this.prepare(caller, sent, prune);
    const staged = config.webhooks && (await this.webhooks.plan(workspace, config.webhooks, prune));
    const commit = (isDry: boolean) => this.commit(caller, config, staged, prune, isDry);
    if (dryRun || !staged) return commit(dryRun);

    if (staged.listed.some(({ saved }) => !saved)) {
      // So that a file which is refused leaves no URL behind.
      await commit(true);
      await this.webhooks.stage(workspace, staged);
    }
    const result = await commit(false);
    if (result.changes.some(({ kind }) => kind === 'webhook'))
      await this.webhooks.catchUp(workspace).catch(() => result.warnings.push(WEBHOOKS_FOLLOW));
    return result;
  }

  private saved(caller: Caller): Promise<Config> {
    return this.authority.commit(caller, (unit) => configIn(unit, this.mappedGroups(caller)));
  }

  private mappedGroups({ workspace }: Caller): string[] {
    const { HOLDPOINT_OIDC_WORKSPACE, HOLDPOINT_OIDC_GROUPS = [] } = this.settings;
    return workspace === HOLDPOINT_OIDC_WORKSPACE ? HOLDPOINT_OIDC_GROUPS.map(([, ours]) => ours) : [];
  }

  /** All that needs redaction-service, since the bus is never asked under the workspace's lock. */
  private async prepare(caller: Caller, sent: Config, prune: boolean): Promise<Config> {
    const config = await this.secrets.restore(caller, sent, () => this.saved(caller));
    const { masking, agents } = config;
    const ofPatterns = masking ? await this.redaction.checkPatterns(masking) : [];
    const errors = [
      ...checkConfig(config),
      ...ofPatterns.map(({ path, message }) => ({ path: ['masking', ...path.slice(1)], message })),
    ];
    if (errors.length > 0) throw invalidFields(errors);
    // With the new patterns, or a second run would mask what the first had not.
    const patterns = patternsAfter(caller.patterns, masking, prune);
    return { ...config, agents: agents && (await this.secrets.maskLabels({ patterns }, agents)) };
  }

  private commit(caller: Caller, config: Config, staged: Staged | undefined, prune: boolean, isDry: boolean) {
    return this.authority
      .change(caller, async (unit, origin): Promise<ConfigResult> => {
        const run = new Applying(unit, origin, prune, this.mappedGroups(caller));
        await applyConfig(run, config);
        if (staged) await logWebhooks(run, staged);
        const { changes, unlisted, warnings } = run;
        const result = { applied: !isDry, changes, unlisted, warnings };
        if (isDry && changes.length > 0) throw new Rehearsed(result);
        return result;
      })
      .catch((error: unknown) => {
        if (error instanceof Rehearsed) return error.result;
        throw error;
      });
  }
}
