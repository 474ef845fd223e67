import type * as api from '@holdpoint/contracts';
import type {
  AnswerOptions,
  AskInput,
  CallOptions,
  ErasureFilter,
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

/** One method for each route of gates and tasks, named as in the OpenAPI document. Each sends its request once. */
export class GateApi {
  /** The server's address, with no trailing slash. */
  readonly url: string;
  protected readonly transport: Transport;

  constructor(options: HoldpointOptions = {}) {
    this.transport = new Transport(options);
    this.url = this.transport.url;
  }

  /**
   * Asks. The same task key and call id again give the same gate, as it is now. With `claimKey`, a call that is
   * approved at once comes back claimed.
   */
  openGate(body: GateInput & { claimKey?: string }, options?: AnswerOptions): Promise<api.Gate> {
    return this.transport.send('POST /v1/gates', { ...options, body });
  }

  /** Gates, newest first. */
  listGates(filter?: GateFilter): Listing<api.Gate> {
    return this.list('GET /v1/gates', [], filter);
  }

  /** Reads a gate. With `waitSeconds`, answers as soon as it is not pending, and renews its lease. */
  getGate(id: string, options?: WaitOptions & AnswerOptions): Promise<api.Gate> {
    return this.transport.send('GET /v1/gates/{id}', { ...options, path: [id] });
  }

  /** A gate's events, newest first. */
  listGateEvents(id: string, options?: PageOptions): Listing<api.LoggedEvent> {
    return this.list('GET /v1/gates/{id}/events', [id], options);
  }

  /** Where to find the trace of a gate's request. */
  getGateTrace(id: string, options?: CallOptions): Promise<api.GateTrace> {
    return this.transport.send('GET /v1/gates/{id}/trace', { ...options, path: [id] });
  }

  /** Approves or rejects. The gate stays pending while a quorum is short, and may carry another person's same decision. */
  decideGate(id: string, body: api.DecisionRequest, options?: CallOptions): Promise<api.Gate> {
    return this.transport.send('POST /v1/gates/{id}/decision', { ...options, path: [id], body });
  }

  /**
   * Spends an approval. Make `claimKey` at random for one attempt, and repeat it only after a lost reply. With
   * `waitSeconds` it waits for the verdict first, and throws `not_approved` if the gate is still pending then.
   */
  claimGate(
    id: string,
    body: { claimKey: string; ask: AskInput },
    options?: WaitOptions & AnswerOptions,
  ): Promise<api.Gate> {
    return this.transport.send('POST /v1/gates/{id}/claim', { ...options, path: [id], body });
  }

  /** Says how a claimed action went. */
  reportOutcome(id: string, body: api.OutcomeRequest, options?: AnswerOptions): Promise<api.Gate> {
    return this.transport.send('POST /v1/gates/{id}/outcome', { ...options, path: [id], body });
  }

  /** The same, for whoever has the call's task key and call id but not its gate. */
  reportCallOutcome(body: api.CallOutcomeRequest, options?: AnswerOptions): Promise<api.Gate> {
    return this.transport.send('POST /v1/outcomes', { ...options, body });
  }

  /** Gives up on a gate that is pending or unclaimed. */
  withdrawGate(id: string, body: api.NoteRequest = {}, options?: CallOptions): Promise<api.Gate> {
    return this.transport.send('POST /v1/gates/{id}/withdrawal', { ...options, path: [id], body });
  }

  /** Says what was answered at the agent's own terminal. That withdraws an open gate, and approves nothing. */
  reportTerminalAnswer(
    id: string,
    body: api.TerminalAnswerRequest,
    options?: CallOptions,
  ): Promise<api.Gate> {
    return this.transport.send('POST /v1/gates/{id}/terminal-answer', { ...options, path: [id], body });
  }

  /** Hands a stuck gate to other approvers. */
  reassignGate(id: string, body: api.ReassignmentRequest, options?: CallOptions): Promise<api.Gate> {
    return this.transport.send('POST /v1/gates/{id}/reassignment', { ...options, path: [id], body });
  }

  /** Hands many gates to other approvers at once. One that is refused does not keep the others back. */
  reassignGates(body: api.ReassignmentsRequest, options?: CallOptions): Promise<api.Reassignments> {
    return this.transport.send('POST /v1/reassignments', { ...options, body });
  }

  /** The gates that were erased, the last to be erased first. */
  listErasedGates(filter?: ErasureFilter): Listing<api.ErasedGate> {
    return this.list('GET /v1/erasures', [], filter);
  }

  /** How far back the lists of gates and tasks are whole. */
  getRetention(options?: CallOptions): Promise<api.Retention> {
    return this.transport.send('GET /v1/retention', options);
  }

  /** Checks a name for `decidedBy`. Throws `not_found` if that is no person, and has decided nothing. */
  findDecider(name: string, options?: CallOptions): Promise<{ name: string }> {
    return this.transport.send('GET /v1/decider', { ...options, query: { name } });
  }

  /** Removes a settled gate's content for good. */
  eraseGate(id: string, body: api.ErasureRequest, options?: CallOptions): Promise<api.Erasure> {
    return this.transport.send('POST /v1/gates/{id}/erasure', { ...options, path: [id], body });
  }

  /** Uploads a screenshot, for the captures of a visual ask. The blob's type says whether it is PNG, JPEG or WebP. */
  uploadImage(image: Blob, options?: CallOptions): Promise<api.Image> {
    return this.transport.send('POST /v1/images', { ...options, body: image });
  }

  /** Signed links to those of a gate's screenshots that exist. */
  listGateImages(id: string, options?: CallOptions): Promise<{ items: api.ImageLink[] }> {
    return this.transport.send('GET /v1/gates/{id}/images', { ...options, path: [id] });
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

  /** Lets a stopped task ask again, with any changes to its prompt, config or agent. */
  restartTask(id: string, body: api.RestartRequest = {}, options?: CallOptions): Promise<api.Task> {
    return this.transport.send('POST /v1/tasks/{id}/restart', { ...options, path: [id], body });
  }

  /** Says that a task is done, which withdraws its open gates and ends its grants. */
  endTask(id: string, body: api.NoteRequest = {}, options?: CallOptions): Promise<api.Task> {
    return this.transport.send('POST /v1/tasks/{id}/end', { ...options, path: [id], body });
  }

  /** Removes an ended or stopped task for good, with all its gates. Its key cannot be used again. */
  eraseTask(id: string, body: api.ErasureRequest, options?: CallOptions): Promise<api.TaskErasure> {
    return this.transport.send('POST /v1/tasks/{id}/erasure', { ...options, path: [id], body });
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

  /** The grants that last for a project, newest first. */
  listLastingGrants(
    filter?: PageOptions & Pick<GateFilter, 'agent' | 'idPrefix'>,
  ): Listing<api.LastingGrant> {
    return this.list('GET /v1/grants', [], filter);
  }

  /** Ends a grant that lasts for a project. */
  revokeLastingGrant(id: string, options?: CallOptions): Promise<void> {
    return this.transport.send('DELETE /v1/grants/{id}', { ...options, path: [id] });
  }

  /** Keeps a task on one policy version. */
  pinTask(id: string, body: { version: number }, options?: CallOptions): Promise<api.Task> {
    return this.transport.send('PUT /v1/tasks/{id}/pin', { ...options, path: [id], body });
  }

  /** Returns a task to the newest policy version. */
  unpinTask(id: string, options?: CallOptions): Promise<api.Task> {
    return this.transport.send('DELETE /v1/tasks/{id}/pin', { ...options, path: [id] });
  }

  protected list<T>(endpoint: Endpoint, path: string[], options: PageOptions & WaitOptions = {}): Listing<T> {
    const { signal, waitSeconds, ...query } = options;
    return listing((cursor = query.cursor) =>
      this.transport.send(endpoint, { path, query: { ...query, cursor }, waitSeconds, signal }),
    );
  }
}
