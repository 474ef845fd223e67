// The names on the bus.

/** Stands where the agent's name would, for events that belong to no agent. No agent can have this name. */
export const NO_AGENT = '_';

export const streamName = (workspace: string) => `holdpoint-${workspace}`;
export const workspaceOfStream = (stream: string) => /^holdpoint-([a-z0-9-]{1,63})$/.exec(stream)?.[1];

/** `holdpoint.gate.decided.v1` of agent `ci` goes to `holdpoint.events.WORKSPACE.ci.gate.decided.v1`. */
export const eventSubject = (workspace: string, agent: string | null, type: string) =>
  `holdpoint.events.${workspace}.${agent ?? NO_AGENT}.${type.replace(/^holdpoint\./, '')}`;
export const workspaceEvents = (workspace: string) => `holdpoint.events.${workspace}.>`;

export const agentOfConsumer = (consumer: string) => /^runner-([a-z0-9-]{1,63})$/.exec(consumer)?.[1];

export const RUNNER_OPERATIONS = ['open', 'wait', 'claim', 'outcome', 'withdrawal'] as const;
export type RunnerOperation = (typeof RUNNER_OPERATIONS)[number];

/** Everything on the bus that belongs to one agent's runners. */
export const runnerNames = (workspace: string, agent: string) => ({
  user: `runner.${workspace}.${agent}`,
  inboxPrefix: `_RUNNER.${workspace}.${agent}`,
  requestPrefix: `holdpoint.v1.${workspace}.${agent}`,
  events: {
    subject: `holdpoint.events.${workspace}.${agent}.>`,
    stream: streamName(workspace),
    consumer: `runner-${agent}`,
  },
});
