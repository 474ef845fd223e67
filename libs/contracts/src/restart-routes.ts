import { z } from 'zod';
import { Task } from './gate';
import { FeedQuery, WaitQuery } from './queries';
import { Restart, RestartRequest } from './restart';
import { ANYONE, PERSON, type Route } from './route';

export const RestartedTask = Task.extend({
  restart: Restart,
  position: z.string().describe("Of the restart's event. Pass it as `after` to go on from here."),
});
export type RestartedTask = z.infer<typeof RestartedTask>;

export const Restarts = z.object({
  items: z.array(RestartedTask),
  position: z.string().describe('The `after` of the next request'),
});
export type Restarts = z.infer<typeof Restarts>;

export const TaskPrompt = z.object({
  prompt: z.string().nullable().describe('As it is stored, with any masks. It is for showing, not running.'),
  masked: z.boolean(),
});
export type TaskPrompt = z.infer<typeof TaskPrompt>;

const RestartQuery = WaitQuery.extend({ after: FeedQuery.shape.after });

// prettier-ignore
export const RESTART_ROUTES = {
  restartTask: { at: 'POST /v1/tasks/{id}/restart', summary: 'Let a task ask again, with any changes to its prompt, config or agent', roles: ['agent', 'approver'], body: RestartRequest, answer: Task },
  getTaskPrompt: { at: 'GET /v1/tasks/{id}/prompt', summary: 'The prompt that a restart would start from', roles: PERSON, answer: TaskPrompt },
  listRestarts: { at: 'GET /v1/restarts', summary: 'The restarts that still stand, oldest first, or wait for one', roles: ANYONE, query: RestartQuery, answer: Restarts },
} as const satisfies Record<string, Route>;
