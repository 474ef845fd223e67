import { Module } from '@nestjs/common';
import { LimitsModule } from '../limits';
import { MaskingModule } from '../masking';
import { PolicyController } from './policy.controller';
import { PresetUpgrade } from './preset-upgrade';

export { assertCoordinatorsFit, assertNoRing, whyBarredByPolicy } from './coordinators';
export { PRESET_TABLES } from './preset-upgrade';
export { longestWindowSeconds, POLICY_TABLES, policyIn, PolicyProjection } from './projection';
export { expectWorkspaceRules, RULES_TABLES, RulesProjection, workspaceRulesIn } from './rules-projection';
export { callOf, isRuledStricter, policyOf } from './ruling';
export { pinTask, recordPolicy, ruleOpenGatesAgain, savePolicy, whyRuleIsStuck } from './versions';

/** Policy versions, and the ruling on a call. */
@Module({
  imports: [MaskingModule, LimitsModule],
  controllers: [PolicyController],
  providers: [PresetUpgrade],
})
export class PolicyModule {}
