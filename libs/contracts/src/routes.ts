// The HTTP API in one table. The server's routing, role checks and validation, and the OpenAPI document, come from it.
import { z } from 'zod';
import { ABSENCE_ROUTES } from './absence';
import * as access from './access';
import { AUDIT_ROUTES } from './audit';
import { CHAT_ROUTES } from './chat';
import { CONFIG_ROUTES } from './config';
import { CONTINUATION_ROUTES } from './continuations';
import { DELEGATION_ROUTES } from './delegation';
import { TaskErasure } from './erasure';
import { AnyEvent } from './events';
import { page } from './fields';
import { Retention } from './pruning';
import { ErasedGate, Erasure, Gate, GateTrace, Message, Reassignments, Task } from './gate';
import { IMAGE_ROUTES } from './images';
import { Masking, MaskingSave } from './inspection';
import { NOTIFICATION_ROUTES } from './notifications';
import { LastingGrant, PolicySave, PolicyTest, PolicyTestRequest, PolicyVersion } from './policy';
import * as query from './queries';
import * as body from './requests';
import { RESTART_ROUTES } from './restart-routes';
import { ADMIN, AGENT, ANYONE, APPROVER, AUDITOR, PERSON, type Route } from './route';
import { SESSION_ROUTES } from './sessions';
import { TerminalAnswerRequest } from './terminal';
import { WEBHOOK_ROUTES } from './webhooks';

const PolicyVersionRef = z.strictObject({
  version: z
    .int()
    .min(1)
    .max(2 ** 31 - 1),
});

// prettier-ignore
export const ROUTES = {
  openGate: { at: 'POST /v1/gates', summary: 'Ask. A repeat answers 200 and the gate as it is now.', roles: AGENT, query: query.RunnerQuery, body: body.OpenRequest, answer: Gate, status: 201 },
  listGates: { at: 'GET /v1/gates', summary: 'List gates, newest first', roles: ANYONE, query: query.GateQuery, answer: page(Gate) },
  getGate: { at: 'GET /v1/gates/{id}', summary: 'Read a gate, or wait until it is not pending', roles: ANYONE, query: query.RunnerWaitQuery, answer: Gate },
  listGateEvents: { at: 'GET /v1/gates/{id}/events', summary: "A gate's events, newest first", roles: ANYONE, query: query.PageQuery, answer: page(AnyEvent) },
  getGateTrace: { at: 'GET /v1/gates/{id}/trace', summary: "Where to find the trace of a gate's request", roles: ANYONE, answer: GateTrace },
  decideGate: { at: 'POST /v1/gates/{id}/decision', summary: "Approve or reject. An agent may only as the gate's coordinator.", roles: ['approver', 'agent'], body: body.DecisionRequest, answer: Gate },
  claimGate: { at: 'POST /v1/gates/{id}/claim', summary: 'Spend an approval, just before the action runs, or wait for one and spend it', roles: AGENT, query: query.RunnerWaitQuery, body: body.ClaimRequest, answer: Gate },
  reportOutcome: { at: 'POST /v1/gates/{id}/outcome', summary: 'Say how the action went', roles: AGENT, query: query.RunnerQuery, body: body.OutcomeRequest, answer: Gate },
  reportCallOutcome: { at: 'POST /v1/outcomes', summary: 'Say how an action went, by its task key and call id', roles: AGENT, query: query.RunnerQuery, body: body.CallOutcomeRequest, answer: Gate },
  withdrawGate: { at: 'POST /v1/gates/{id}/withdrawal', summary: 'Give up on a gate', roles: AGENT, body: body.NoteRequest, answer: Gate },
  reportTerminalAnswer: { at: 'POST /v1/gates/{id}/terminal-answer', summary: "Say what was answered at the agent's own terminal. It approves nothing.", roles: AGENT, body: TerminalAnswerRequest, answer: Gate },
  reassignGate: { at: 'POST /v1/gates/{id}/reassignment', summary: 'Hand a stuck gate to other approvers', roles: ADMIN, body: body.ReassignmentRequest, answer: Gate },
  reassignGates: { at: 'POST /v1/reassignments', summary: 'Hand many gates to other approvers at once', roles: ADMIN, body: body.ReassignmentsRequest, answer: Reassignments },
  eraseGate: { at: 'POST /v1/gates/{id}/erasure', summary: "Remove a settled gate's content for good", roles: ADMIN, body: body.ErasureRequest, answer: Erasure },
  listErasedGates: { at: 'GET /v1/erasures', summary: 'List the gates that were erased, the last to be erased first', roles: PERSON, query: query.ErasureQuery, answer: page(ErasedGate) },
  getRetention: { at: 'GET /v1/retention', summary: 'Tell how far back the lists of gates and tasks are whole', roles: PERSON, answer: Retention },
  findDecider: { at: 'GET /v1/decider', summary: 'Check a name for `decidedBy`. It is 404 if that is no person, and has decided nothing.', roles: PERSON, query: query.DeciderQuery, answer: z.object({ name: z.string() }) },

  startTask: { at: 'POST /v1/tasks', summary: 'Start a task before its first gate. A repeat answers 200.', roles: AGENT, body: body.TaskRequest, answer: Task, status: 201 },
  listTasks: { at: 'GET /v1/tasks', summary: 'List tasks, newest first', roles: ANYONE, query: query.TaskQuery, answer: page(Task) },
  getTask: { at: 'GET /v1/tasks/{id}', summary: 'Read a task, or wait until its turn is ready', roles: ANYONE, query: query.WaitQuery, answer: Task },
  listTaskEvents: { at: 'GET /v1/tasks/{id}/events', summary: 'The events of a task and its gates, newest first', roles: ANYONE, query: query.PageQuery, answer: page(AnyEvent) },
  stopTask: { at: 'POST /v1/tasks/{id}/stop', summary: 'Stop a task', roles: APPROVER, body: body.NoteRequest, answer: Task },
  endTask: { at: 'POST /v1/tasks/{id}/end', summary: 'Say that a task is done', roles: AGENT, body: body.NoteRequest, answer: Task },
  eraseTask: { at: 'POST /v1/tasks/{id}/erasure', summary: 'Remove an ended or stopped task for good, with all its gates', roles: ADMIN, body: body.ErasureRequest, answer: TaskErasure },
  sendMessage: { at: 'POST /v1/tasks/{id}/messages', summary: 'Message a task, or as its agent post an open question', roles: ['agent', 'approver'], body: body.MessageRequest, answer: Message, status: 201 },
  listMessages: { at: 'GET /v1/tasks/{id}/messages', summary: "A task's messages, oldest first, or wait for one", roles: ANYONE, query: query.MessageQuery, answer: page(Message) },
  revokeGrant: { at: 'DELETE /v1/tasks/{id}/grants/{grantId}', summary: 'End a grant', roles: APPROVER, answer: Task },
  listLastingGrants: { at: 'GET /v1/grants', summary: 'List the grants that last for a project, newest first', roles: PERSON, query: query.GrantQuery, answer: page(LastingGrant) },
  revokeLastingGrant: { at: 'DELETE /v1/grants/{id}', summary: 'End a grant that lasts for a project', roles: APPROVER, answer: null, status: 204 },
  pinTask: { at: 'PUT /v1/tasks/{id}/pin', summary: 'Keep a task on one policy version', roles: ADMIN, body: PolicyVersionRef, answer: Task },
  unpinTask: { at: 'DELETE /v1/tasks/{id}/pin', summary: 'Return a task to the newest policy version', roles: ADMIN, answer: Task },

  followEvents: { at: 'GET /v1/events', summary: 'The live feed, as server-sent events whose id is the position', roles: ANYONE, query: query.FeedQuery, answer: AnyEvent, gives: 'text/event-stream' },
  getMe: { at: 'GET /v1/me', summary: 'Whose token this is', roles: ANYONE, answer: access.Me },

  addPerson: { at: 'POST /v1/people', summary: 'Add a person', roles: ADMIN, body: access.NewPerson, answer: access.Person.extend(access.SHOWN_ONCE), status: 201 },
  createPerson: { at: 'POST /v1/people/{name}', summary: 'Add a person with no token, who will be invited or use company sign-in', roles: ADMIN, body: access.NewPerson.omit({ name: true }), answer: access.Person, status: 201 },
  listPeople: { at: 'GET /v1/people', summary: 'List people', roles: AUDITOR, query: query.PageQuery, answer: page(access.Person) },
  changePerson: { at: 'PATCH /v1/people/{name}', summary: "Change a person's roles or agents", roles: ADMIN, body: access.PersonChange, answer: access.Person },
  removePerson: { at: 'DELETE /v1/people/{name}', summary: 'Remove a person and revoke their tokens', roles: ADMIN, answer: null, status: 204 },
  getConsequences: { at: 'POST /v1/consequences', summary: 'List what removing or changing a person or group would affect, and change nothing', roles: ADMIN, body: access.PlannedChange, answer: access.Consequences },
  saveGroup: { at: 'PUT /v1/groups/{name}', summary: 'Make a group, or replace its members', roles: ADMIN, body: access.GroupChange, answer: access.Group },
  listGroups: { at: 'GET /v1/groups', summary: 'List groups', roles: AUDITOR, query: query.PageQuery, answer: page(access.Group) },
  removeGroup: { at: 'DELETE /v1/groups/{name}', summary: 'Remove a group', roles: ADMIN, answer: null, status: 204 },
  addAgent: { at: 'POST /v1/agents', summary: 'Add an agent', roles: ADMIN, body: access.NewAgent, answer: access.Agent.extend(access.SHOWN_ONCE), status: 201 },
  listAgents: { at: 'GET /v1/agents', summary: 'List agents', roles: AUDITOR, query: query.PageQuery, answer: page(access.Agent) },
  changeAgent: { at: 'PATCH /v1/agents/{name}', summary: "Replace an agent's labels, or its owner", roles: ADMIN, body: access.AgentChange, answer: access.Agent },
  removeAgent: { at: 'DELETE /v1/agents/{name}', summary: 'Remove an agent, end its tasks and revoke its credentials', roles: ADMIN, answer: null, status: 204 },
  issueNatsUser: { at: 'POST /v1/agents/{name}/nats-user', summary: 'Give an agent a NATS user, replacing any that it had', roles: ADMIN, answer: access.NatsUser, status: 201 },
  revokeNatsUser: { at: 'DELETE /v1/agents/{name}/nats-user', summary: "Take an agent's NATS user away", roles: ADMIN, answer: null, status: 204 },
  issueToken: { at: 'POST /v1/tokens', summary: 'Issue another token', roles: ADMIN, body: access.NewToken, answer: access.Token.extend(access.SHOWN_ONCE), status: 201 },
  listTokens: { at: 'GET /v1/tokens', summary: 'List tokens, newest first, without their secrets', roles: AUDITOR, query: query.PageQuery, answer: page(access.ListedToken) },
  revokeToken: { at: 'DELETE /v1/tokens/{id}', summary: 'Revoke a token', roles: ADMIN, answer: access.Token },

  savePolicy: { at: 'PUT /v1/agents/{name}/policy', summary: 'Save a new policy version', roles: ADMIN, body: PolicySave, answer: PolicyVersion },
  getPolicy: { at: 'GET /v1/agents/{name}/policy', summary: 'Read a policy version, by default the newest', roles: AUDITOR, query: query.VersionQuery, answer: PolicyVersion },
  listPolicyVersions: { at: 'GET /v1/agents/{name}/policy/versions', summary: 'List policy versions, newest first', roles: AUDITOR, query: query.PageQuery, answer: page(PolicyVersion) },
  restorePolicy: { at: 'POST /v1/agents/{name}/policy/restore', summary: 'Save an old version as the newest', roles: ADMIN, body: PolicyVersionRef, answer: PolicyVersion },
  testPolicy: { at: 'POST /v1/agents/{name}/policy/test', summary: 'Explain the ruling on a call, and store nothing', roles: AUDITOR, body: PolicyTestRequest, answer: PolicyTest },
  getMasking: { at: 'GET /v1/masking', summary: "The workspace's own secret patterns", roles: AUDITOR, answer: Masking },
  saveMasking: { at: 'PUT /v1/masking', summary: "Replace the workspace's own secret patterns", roles: ADMIN, body: MaskingSave, answer: Masking },

  ...ABSENCE_ROUTES,
  ...CHAT_ROUTES,
  ...NOTIFICATION_ROUTES,
  ...RESTART_ROUTES,
  ...CONTINUATION_ROUTES,
  ...DELEGATION_ROUTES,
  ...IMAGE_ROUTES,
  ...SESSION_ROUTES,
  ...AUDIT_ROUTES,
  ...WEBHOOK_ROUTES,
  ...CONFIG_ROUTES,
} as const satisfies Record<string, Route>;

export type Routes = typeof ROUTES;
export type RouteName = keyof Routes;

/** A request header that says where the caller is: `cli` or `web`. It is recorded as `via`; the default is `api`. */
export const SURFACE_HEADER = 'holdpoint-surface';
