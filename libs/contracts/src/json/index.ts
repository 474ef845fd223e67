export { JsonError, MAX_JSON_DEPTH, readJson, readOwnJson } from './read';
export { ExactNumber, isJsonObject, type Json, type JsonObject } from './value';
export { canonicalJson, writeJson } from './write';
export { hasMask, MASK_START, mayBeSame } from './masks';
export { type Change, changesOf, isPatched, mergePatch } from './merge-patch';
export { type Members, membersOf } from './members';
