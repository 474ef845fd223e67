export type { Call, VersionedPolicy } from './call';
export { checkPolicy, checkWorkspaceRules, namesIn, rulesIn } from './check';
export { grantOffer } from './grants';
export { riskOf } from './risk';
export { explain, ruleOn, rulingChanged } from './ruling';
export { isLooserThan, matchesByName } from './workspace';
export { changePolicy, initialPolicy, upgradePreset } from './versions';
