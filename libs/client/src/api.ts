import type * as api from '@holdpoint/contracts';
import { AuditApi } from './audit-api';
import type { AskInput, CallOptions, PageOptions } from './inputs';
import type { Listing } from './listing';

export interface DeliveryFilter extends PageOptions {
  status?: api.WebhookDelivery['status'];
  idPrefix?: string;
}

/** Adds the routes of people, agents, tokens, policy and webhooks. */
export class HoldpointApi extends AuditApi {
  /** Whose token this is. */
  getMe(options?: CallOptions): Promise<api.Me> {
    return this.transport.send('GET /v1/me', options);
  }

  /** Gets a link that signs you in to the web app, once. */
  makeSignInLink(options?: CallOptions): Promise<api.SignInLink> {
    return this.transport.send('POST /v1/sign-in-links', options);
  }

  /** Gets a code that links a chat account to you. */
  startChatLink(options?: CallOptions): Promise<api.ChatLinkCode> {
    return this.transport.send('POST /v1/chat-links', options);
  }

  /** Your chat links, or for an auditor everyone's. */
  listChatLinks(options?: PageOptions): Listing<api.ChatLink> {
    return this.list('GET /v1/chat-links', [], options);
  }

  /** Removes one of your chat links, or as an admin anyone's. */
  removeChatLink(id: string, options?: CallOptions): Promise<void> {
    return this.transport.send('DELETE /v1/chat-links/{id}', { ...options, path: [id] });
  }

  /** Where you are told of gates. */
  getNotifications(options?: CallOptions): Promise<api.Notifications> {
    return this.transport.send('GET /v1/notifications', options);
  }

  /** Turns your surfaces on or off, or chooses which gates you hear of. What is left out stays. */
  changeNotifications(body: api.NotificationChange, options?: CallOptions): Promise<api.Notifications> {
    return this.transport.send('PATCH /v1/notifications', { ...options, body });
  }

  /** Sends you a test by `email` or `push`, and throws if it was not taken. */
  testNotifications(surface: string, options?: CallOptions): Promise<void> {
    return this.transport.send('POST /v1/notifications/{surface}/test', { ...options, path: [surface] });
  }

  /** Gets pushes on a browser, until `removeChatLink`. */
  addDevice(body: api.NewDevice, options?: CallOptions): Promise<api.ChatLink> {
    return this.transport.send('POST /v1/devices', { ...options, body });
  }

  /** Adds a person. The token is shown this once. */
  addPerson(body: api.NewPerson, options?: CallOptions): Promise<api.WithToken<api.Person>> {
    return this.transport.send('POST /v1/people', { ...options, body });
  }

  /** Adds a person with no token, who will be invited or use company sign-in. */
  createPerson(name: string, body: Omit<api.NewPerson, 'name'>, options?: CallOptions): Promise<api.Person> {
    return this.transport.send('POST /v1/people/{name}', { ...options, path: [name], body });
  }

  /** The workspace's people. */
  listPeople(options?: PageOptions): Listing<api.Person> {
    return this.list('GET /v1/people', [], options);
  }

  /** Changes a person's roles, or the agents that they may decide for. */
  changePerson(name: string, body: api.PersonChange, options?: CallOptions): Promise<api.Person> {
    return this.transport.send('PATCH /v1/people/{name}', { ...options, path: [name], body });
  }

  /** Gets a one-use link that signs a person in. It replaces any that they have not used. */
  invitePerson(name: string, options?: CallOptions): Promise<api.Invitation> {
    return this.transport.send('POST /v1/people/{name}/invitation', { ...options, path: [name] });
  }

  /** Parts a person from their account at the company's provider, and ends their sessions, tokens and chat links. */
  detachPerson(name: string, options?: CallOptions): Promise<api.Person> {
    return this.transport.send('DELETE /v1/people/{name}/identity', { ...options, path: [name] });
  }

  /** Removes a person and revokes their tokens. */
  removePerson(name: string, options?: CallOptions): Promise<void> {
    return this.transport.send('DELETE /v1/people/{name}', { ...options, path: [name] });
  }

  /** Says that you are away, or as an admin that anyone is. The cover gets their cards, and may decide for them. */
  setAbsence(
    name: string,
    body: { until: Date | string; cover: string },
    options?: CallOptions,
  ): Promise<api.Absence> {
    return this.transport.send('PUT /v1/people/{name}/absence', { ...options, path: [name], body });
  }

  /** Ends an absence early. */
  endAbsence(name: string, options?: CallOptions): Promise<void> {
    return this.transport.send('DELETE /v1/people/{name}/absence', { ...options, path: [name] });
  }

  /** Who is away now, and who covers. */
  listAbsences(options?: PageOptions): Listing<api.Absence> {
    return this.list('GET /v1/absences', [], options);
  }

  /** What removing or changing a person or a group would affect. It changes nothing. */
  getConsequences(body: api.PlannedChange, options?: CallOptions): Promise<api.Consequences> {
    return this.transport.send('POST /v1/consequences', { ...options, body });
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

  /** Replaces an agent's labels, or its owner. */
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

  /** Tokens, newest first, without their secrets. */
  listTokens(options?: PageOptions): Listing<api.ListedToken> {
    return this.list('GET /v1/tokens', [], options);
  }

  /** Revokes a token, by its id. */
  revokeToken(id: string, options?: CallOptions): Promise<api.Token> {
    return this.transport.send('DELETE /v1/tokens/{id}', { ...options, path: [id] });
  }

  /** Saves a new policy version. A part that is sent replaces the old one whole; one left out is kept. */
  savePolicy(agent: string, body: api.PolicySave, options?: CallOptions): Promise<api.PolicyVersion> {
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

  /** The rules that come before every agent's own, by default the newest. */
  getWorkspaceRules({
    version,
    signal,
  }: CallOptions & { version?: number } = {}): Promise<api.WorkspaceRules> {
    return this.transport.send('GET /v1/rules', { query: { version }, signal });
  }

  /** The workspace's configuration, with no secret in it. */
  exportConfig(options?: CallOptions): Promise<api.Config> {
    return this.transport.send('GET /v1/config', options);
  }

  /** Makes the workspace equal to a configuration, all or nothing. A new webhook's secret is shown this once. */
  applyConfig(body: api.ConfigRequest, options?: CallOptions): Promise<api.ConfigResult> {
    return this.transport.send('POST /v1/config', { ...options, body, workSeconds: 120 });
  }

  /** The workspace's own secret patterns. */
  getMasking(options?: CallOptions): Promise<api.Masking> {
    return this.transport.send('GET /v1/masking', options);
  }

  /** Replaces the workspace's own secret patterns. */
  saveMasking(body: api.MaskingSave, options?: CallOptions): Promise<api.Masking> {
    return this.transport.send('PUT /v1/masking', { ...options, body });
  }

  /** Sends events to a URL from now on. The secret is shown this once. */
  addWebhook(body: api.NewWebhook, options?: CallOptions): Promise<api.AddedWebhook> {
    return this.transport.send('POST /v1/webhooks', { ...options, body });
  }

  /** Webhooks, newest first. */
  listWebhooks(options?: PageOptions): Listing<api.Webhook> {
    return this.list('GET /v1/webhooks', [], options);
  }

  /** Removes a webhook, and drops what it has not yet been sent. */
  removeWebhook(id: string, options?: CallOptions): Promise<void> {
    return this.transport.send('DELETE /v1/webhooks/{id}', { ...options, path: [id] });
  }

  /** Sends a signed test event once. The answer's `failure` is null if the endpoint took it. */
  pingWebhook(id: string, options?: CallOptions): Promise<api.WebhookAttempt> {
    return this.transport.send('POST /v1/webhooks/{id}/ping', { ...options, path: [id] });
  }

  /** A webhook's deliveries, newest first. */
  listWebhookDeliveries(id: string, filter?: DeliveryFilter): Listing<api.WebhookDelivery> {
    return this.list('GET /v1/webhooks/{id}/deliveries', [id], filter);
  }

  /** Sends a delivery again now, with the same `webhook-id` and its retries afresh. */
  redeliverWebhook(id: string, deliveryId: string, options?: CallOptions): Promise<api.WebhookDelivery> {
    return this.transport.send('POST /v1/webhooks/{id}/deliveries/{deliveryId}/redelivery', {
      ...options,
      path: [id, deliveryId],
    });
  }
}
