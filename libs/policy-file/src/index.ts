// A policy as a file: reading one, printing one, and saying what it would change.
export { changedParts, changeLines, leftOutLines, type Part, partsLeftOut } from './changes';
export { type PolicyFile, readPolicyFile } from './policy-file';
export { toJson } from './print';
export { policySchema } from './schema';
export { fileOf, sourceOf } from './source';
export { testLines } from './test-lines';
