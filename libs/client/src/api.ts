import type * as api from '@holdpoint/contracts';
import type {
  AskInput,
  CallOptions,
  GateFilter,
  GateInput,
  MessageFilter,
  PageOptions,
  TaskFilter,
  WaitOptions,
} from './inputs';
import { type Listing, listing } from './listing';
import type { HoldpointOptions } from './settings';
import { type Endpoint, Transport } from './transport';

/** One method for each route, named as in the OpenAPI document. Each sends its request once. */
export class HoldpointApi {
  /** The server's address, with no trailing slash. */
  readonly url: string;
  protected readonly transport: Transport;

  constructor(options: HoldpointOptions = {}) {
    this.transport = new Transport(options);
    this.url = this.transport.url;
  }

  /** Asks. The same task key and call id again give the same gate, as it is now. */
  openGate(body: GateInput, options?: CallOptions): Promise<api.Gate> {
    return this.transport.send('POST /v1/gates', { ...options, body });
  }

  /** Gates, newest first. */
  listGates(filter?: GateFilter): Listing<api.Gate> {
    return this.list('GET /v1/gates', [], filter);
  }

  /** Reads a gate. With `waitSeconds`, answers as soon as it is not pending, and renews its lease. */
  getGate(id: string, options?: WaitOptions): Promise<api.Gate> {
    return this.transport.send('GET /v1/gates/{id}', { ...options, path: [id] });
  }

  /** A gate's events, newest first. */
  listGateEvents(id: string, options?: PageOptions): Listing<api.LoggedEvent> {
    return this.list('GET /v1/gates/{id}/events', [id], options);
  }

  /** Approves or rejects. The gate stays pending while a quorum is short, and may carry another person's same decision. */
  decideGate(id: string, body: api.DecisionRequest, options?: CallOptions): Promise<api.Gate> {
    return this.transport.send('POST /v1/gates/{id}/decision', { ...options, path: [id], body });
  }

  /** Spends an approval. Make `claimKey` at random for one attempt, and repeat it only after a lost reply. */
  claimGate(id: string, body: { claimKey: string; ask: AskInput }, options?: CallOptions): Promise<api.Gate> {
    return this.transport.send('POST /v1/gates/{id}/claim', { ...options, path: [id], body });
  }

  /** Says how a claimed action went. */
  reportOutcome(id: string, body: api.OutcomeRequest, options?: CallOptions): Promise<api.Gate> {
    return this.transport.send('POST /v1/gates/{id}/outcome', { ...options, path: [id], body });
  }

  /** Gives up on a gate that is pending or unclaimed. */
  withdrawGate(id: string, body: api.NoteRequest = {}, options?: CallOptions): Promise<api.Gate> {
    return this.transport.send('POST /v1/gates/{id}/withdrawal', { ...options, path: [id], body });
  }

  /** Hands a stuck gate to other approvers. */
  reassignGate(id: string, body: api.ReassignmentRequest, options?: CallOptions): Promise<api.Gate> {
    return this.transport.send('POST /v1/gates/{id}/reassignment', { ...options, path: [id], body });
  }

  /** Starts a task before its first gate. Safe to repeat. */
  startTask(body: api.TaskRequest, options?: CallOptions): Promise<api.Task> {
    return this.transport.send('POST /v1/tasks', { ...options, body });
  }

  /** Tasks, newest first. */
  listTasks(filter?: TaskFilter): Listing<api.Task> {
    return this.list('GET /v1/tasks', [], filter);
  }

  /** Reads a task. With `waitSeconds`, answers as soon as its turn is ready. */
  getTask(id: string, options?: WaitOptions): Promise<api.Task> {
    return this.transport.send('GET /v1/tasks/{id}', { ...options, path: [id] });
  }

  /** The events of a task and its gates, newest first. */
  listTaskEvents(id: string, options?: PageOptions): Listing<api.LoggedEvent> {
    return this.list('GET /v1/tasks/{id}/events', [id], options);
  }

  /** Withdraws a task's open gates, ends its grants, and refuses its requests until it is restarted. */
  stopTask(id: string, body: api.NoteRequest = {}, options?: CallOptions): Promise<api.Task> {
    return this.transport.send('POST /v1/tasks/{id}/stop', { ...options, path: [id], body });
  }

  /** Lets a stopped task ask again. */
  restartTask(id: string, body: api.NoteRequest = {}, options?: CallOptions): Promise<api.Task> {
    return this.transport.send('POST /v1/tasks/{id}/restart', { ...options, path: [id], body });
  }

  /** Says that a task is done, which withdraws its open gates and ends its grants. */
  endTask(id: string, body: api.NoteRequest = {}, options?: CallOptions): Promise<api.Task> {
    return this.transport.send('POST /v1/tasks/{id}/end', { ...options, path: [id], body });
  }

  /** Messages a task or, as its agent, posts an open question. Each call sends a new message. */
  sendMessage(taskId: string, body: api.MessageRequest, options?: CallOptions): Promise<api.Message> {
    return this.transport.send('POST /v1/tasks/{id}/messages', { ...options, path: [taskId], body });
  }

  /** A task's messages, oldest first. With `waitSeconds`, waits for one. */
  listMessages(taskId: string, filter?: MessageFilter): Listing<api.Message> {
    return this.list('GET /v1/tasks/{id}/messages', [taskId], filter);
  }

  /** Ends a grant. */
  revokeGrant(taskId: string, grantId: string, options?: CallOptions): Promise<api.Task> {
    return this.transport.send('DELETE /v1/tasks/{id}/grants/{grantId}', {
      ...options,
      path: [taskId, grantId],
    });
  }

  /** Keeps a task on one policy version. */
  pinTask(id: string, body: { version: number }, options?: CallOptions): Promise<api.Task> {
    return this.transport.send('PUT /v1/tasks/{id}/pin', { ...options, path: [id], body });
  }

  /** Returns a task to the newest policy version. */
  unpinTask(id: string, options?: CallOptions): Promise<api.Task> {
    return this.transport.send('DELETE /v1/tasks/{id}/pin', { ...options, path: [id] });
  }

  /** Whose token this is. */
  getMe(options?: CallOptions): Promise<api.Me> {
    return this.transport.send('GET /v1/me', options);
  }

  /** Adds a person. The token is shown this once. */
  addPerson(body: api.NewPerson, options?: CallOptions): Promise<api.WithToken<api.Person>> {
    return this.transport.send('POST /v1/people', { ...options, body });
  }

  /** The workspace's people. */
  listPeople(options?: PageOptions): Listing<api.Person> {
    return this.list('GET /v1/people', [], options);
  }

  /** Changes a person's roles, or the agents that they may decide for. */
  changePerson(name: string, body: api.PersonChange, options?: CallOptions): Promise<api.Person> {
    return this.transport.send('PATCH /v1/people/{name}', { ...options, path: [name], body });
  }

  /** Removes a person and revokes their tokens. */
  removePerson(name: string, options?: CallOptions): Promise<void> {
    return this.transport.send('DELETE /v1/people/{name}', { ...options, path: [name] });
  }

  /** Makes a group, or replaces its members. */
  saveGroup(name: string, body: api.GroupChange, options?: CallOptions): Promise<api.Group> {
    return this.transport.send('PUT /v1/groups/{name}', { ...options, path: [name], body });
  }

  /** The workspace's groups. */
  listGroups(options?: PageOptions): Listing<api.Group> {
    return this.list('GET /v1/groups', [], options);
  }

  /** Removes a group, but not its members. */
  removeGroup(name: string, options?: CallOptions): Promise<void> {
    return this.transport.send('DELETE /v1/groups/{name}', { ...options, path: [name] });
  }

  /** Adds an agent. The token is shown this once. */
  addAgent(body: api.NewAgent, options?: CallOptions): Promise<api.WithToken<api.Agent>> {
    return this.transport.send('POST /v1/agents', { ...options, body });
  }

  /** The workspace's agents. */
  listAgents(options?: PageOptions): Listing<api.Agent> {
    return this.list('GET /v1/agents', [], options);
  }

  /** Replaces an agent's labels. */
  changeAgent(name: string, body: api.AgentChange, options?: CallOptions): Promise<api.Agent> {
    return this.transport.send('PATCH /v1/agents/{name}', { ...options, path: [name], body });
  }

  /** Removes an agent, ends its tasks and revokes its credentials. */
  removeAgent(name: string, options?: CallOptions): Promise<void> {
    return this.transport.send('DELETE /v1/agents/{name}', { ...options, path: [name] });
  }

  /** Gives an agent a NATS user, replacing any that it had. The password is shown this once. */
  issueNatsUser(agent: string, options?: CallOptions): Promise<api.NatsUser> {
    return this.transport.send('POST /v1/agents/{name}/nats-user', { ...options, path: [agent] });
  }

  /** Takes an agent's NATS user away. */
  revokeNatsUser(agent: string, options?: CallOptions): Promise<void> {
    return this.transport.send('DELETE /v1/agents/{name}/nats-user', { ...options, path: [agent] });
  }

  /** Issues another token to a person or an agent. It is shown this once. */
  issueToken(body: api.NewToken, options?: CallOptions): Promise<api.WithToken<api.Token>> {
    return this.transport.send('POST /v1/tokens', { ...options, body });
  }

  /** Tokens, without their secrets. */
  listTokens(options?: PageOptions): Listing<api.Token> {
    return this.list('GET /v1/tokens', [], options);
  }

  /** Revokes a token, by its id. */
  revokeToken(id: string, options?: CallOptions): Promise<api.Token> {
    return this.transport.send('DELETE /v1/tokens/{id}', { ...options, path: [id] });
  }

  /** Saves a new policy version. A part that is sent replaces the old one whole; one left out is kept. */
  savePolicy(agent: string, body: api.PolicyChange, options?: CallOptions): Promise<api.PolicyVersion> {
    return this.transport.send('PUT /v1/agents/{name}/policy', { ...options, path: [agent], body });
  }

  /** Reads a policy version, by default the newest. */
  getPolicy(
    agent: string,
    { version, signal }: CallOptions & { version?: number } = {},
  ): Promise<api.PolicyVersion> {
    return this.transport.send('GET /v1/agents/{name}/policy', { path: [agent], query: { version }, signal });
  }

  /** An agent's policy versions, newest first. */
  listPolicyVersions(agent: string, options?: PageOptions): Listing<api.PolicyVersion> {
    return this.list('GET /v1/agents/{name}/policy/versions', [agent], options);
  }

  /** Saves an old version as the newest. */
  restorePolicy(agent: string, body: { version: number }, options?: CallOptions): Promise<api.PolicyVersion> {
    return this.transport.send('POST /v1/agents/{name}/policy/restore', { ...options, path: [agent], body });
  }

  /** Explains the ruling that a call would get, and stores nothing. */
  testPolicy(
    agent: string,
    body: Omit<api.PolicyTestRequest, 'ask'> & { ask: AskInput },
    options?: CallOptions,
  ): Promise<api.PolicyTest> {
    return this.transport.send('POST /v1/agents/{name}/policy/test', { ...options, path: [agent], body });
  }

  /** The workspace's own secret patterns. */
  getMasking(options?: CallOptions): Promise<api.Masking> {
    return this.transport.send('GET /v1/masking', options);
  }

  /** Replaces the workspace's own secret patterns. */
  saveMasking(body: api.Masking, options?: CallOptions): Promise<api.Masking> {
    return this.transport.send('PUT /v1/masking', { ...options, body });
  }

  private list<T>(endpoint: Endpoint, path: string[], options: PageOptions & WaitOptions = {}): Listing<T> {
    const { signal, waitSeconds, ...query } = options;
    return listing((cursor = query.cursor) =>
      this.transport.send(endpoint, { path, query: { ...query, cursor }, waitSeconds, signal }),
    );
  }
}
