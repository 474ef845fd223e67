import type { Route } from './route';

export const WEBHOOK_ROUTES = {} as const satisfies Record<string, Route>;
export const WEBHOOK_COMMANDS = {};
export const WEBHOOK_EVENTS = {};
