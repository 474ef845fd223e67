// What bin/holdpoint.js needs for `holdpoint hook NAME`. The build makes one file of it, with all that it imports.
export { CODING_AGENTS } from '@holdpoint/coding-agents/agents';
export { runHook } from '@holdpoint/coding-agents/hook';
