import type { Route } from './route';

export const AUDIT_ROUTES = {} as const satisfies Record<string, Route>;
export const AUDIT_COMMANDS = {};
