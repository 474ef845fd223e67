export { type Call, ownCheckIn, type VersionedPolicy } from './call';
export { checkPolicy, checkWorkspaceRules, namesIn, namesInRule, rulesIn } from './check';
export { checkConfig, policyOfEntry } from './config';
export { coordinatorsIn } from './coordinator';
export { grantOffer } from './grants';
export {
  type Charge,
  millionths,
  NO_TOTALS,
  otherVariants,
  type Total,
  type Totals,
  totalsIn,
} from './limits';
export { riskOf } from './risk';
export { chargesOf, explain, ruleOn, rulingChanged } from './ruling';
export { isLooserThan, matchesByName } from './workspace';
export { changePolicy, initialPolicy, upgradePreset } from './versions';
