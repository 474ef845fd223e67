// A policy, or a workspace's configuration, as a file: reading one, printing one, and saying what it would change.
export { changedParts, changeLines, leftOutLines, type Part, partsLeftOut } from './changes';
export { type Draft, draftFor, printConfig, readConfigFile, withVariables } from './config-file';
export { configLines, isRemoval } from './config-lines';
export { type PolicyFile, readPolicyFile } from './policy-file';
export { toJson } from './print';
export { policySchema } from './schema';
export { fileOf, sourceOf } from './source';
export { testLines } from './test-lines';
