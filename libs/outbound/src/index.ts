export { Ranges, rangesSetting } from './addresses';
export { guardedPost, retryAfterSeconds, whyNotPosted } from './post';
export { deriveKey, seal, unseal } from './seal';
export { RefusedTarget, TargetGuard } from './target-guard';
