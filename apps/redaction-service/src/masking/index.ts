export { maskInspected } from './inspection';
export { maskReply } from './reply';
export { checkPatterns } from './workspace-patterns';
