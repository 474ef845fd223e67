export { maskInspected } from './inspected';
export { maskReply } from './reply';
export { checkPatterns } from './workspace-patterns';
