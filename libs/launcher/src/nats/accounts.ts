// Each agent's runners have a NATS account to themselves. The broker does not check permissions on a reply
// subject, so in the services' account a runner could have it write its answers among the events.
import { RUNNER_OPERATIONS, runnerNames, Slug } from '@holdpoint/contracts';

export const SERVICE_ACCOUNT = 'HOLDPOINT';

export interface RunnerUser {
  workspace: string;
  agent: string;
  password: string;
}

/** A null password removes the user. */
export type RunnerUserChange = Omit<RunnerUser, 'password'> & { password: string | null };

/** Longer than any wait or pull: after it the broker forgets where an answer should go. */
const RESPONSE_THRESHOLD = '10m';

/** What the services' account offers. Each runner account imports only its own part. */
export const SERVICE_EXPORTS = [
  { stream: 'holdpoint.events.>' },
  { service: 'holdpoint.v1.>', response_threshold: RESPONSE_THRESHOLD },
  { service: '$JS.API.INFO' },
  { service: '$JS.API.CONSUMER.INFO.*.*' },
  // A pull has many answers. One with no body and no header would end them, but an event is never empty.
  {
    service: '$JS.API.CONSUMER.MSG.NEXT.*.*',
    response_type: 'stream',
    response_threshold: RESPONSE_THRESHOLD,
  },
  { service: '$JS.ACK.>' },
];

/** Refuses what would be a wildcard in a subject, or would not stay plain text in the broker's configuration. */
export function checkRunnerUser({ workspace, agent, password }: RunnerUserChange): void {
  if (![workspace, agent].every((name) => Slug.safeParse(name).success)) {
    throw new Error('A workspace or agent name is 1 to 63 lower-case letters, digits and hyphens.');
  }
  if (password !== null && !/^[\w.~+/=-]{1,256}$/.test(password)) {
    throw new Error("A runner's password is 1 to 256 letters, digits and characters from _.~+/=-");
  }
}

export function runnerAccount(runner: RunnerUser) {
  checkRunnerUser(runner);
  const { user, inboxPrefix, requestPrefix, events } = runnerNames(runner.workspace, runner.agent);
  const consumer = `${events.stream}.${events.consumer}`;
  const publish = [
    ...RUNNER_OPERATIONS.map((operation) => `${requestPrefix}.${operation}`),
    `$JS.API.CONSUMER.INFO.${consumer}`,
    `$JS.API.CONSUMER.MSG.NEXT.${consumer}`,
    // From NATS 2.14 a domain and a hash may come first. The lengths keep one form from passing for the other.
    `$JS.ACK.${consumer}.*.*.*.*.*`,
    `$JS.ACK.*.*.${consumer}.*.*.*.*.>`,
  ];
  const permissions = {
    publish: { allow: publish },
    subscribe: { allow: [`${inboxPrefix}.>`, events.subject] },
  };
  return {
    name: `RUNNER_${runner.workspace}_${runner.agent}`,
    users: [{ user, password: runner.password, permissions }],
    imports: [
      { stream: { account: SERVICE_ACCOUNT, subject: events.subject } },
      // Unless $JS.API.INFO is imported, the broker itself answers "JetStream not enabled" to every API call.
      ...[...publish, '$JS.API.INFO'].map((subject) => ({ service: { account: SERVICE_ACCOUNT, subject } })),
    ],
  };
}
