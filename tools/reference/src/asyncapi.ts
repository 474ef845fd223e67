import {
  Envelope,
  EVENTS,
  eventSubject,
  Gate,
  NO_AGENT,
  Problem,
  RUNNER_OPERATIONS,
  RUNNER_REQUESTS,
  runnerNames,
  type RunnerOperation,
  Time,
  Tombstone,
  WrappedGateRequest,
} from '@holdpoint/contracts';
import { TOMBSTONE } from '@holdpoint/event-log';
import { z } from 'zod';

const NAMES = runnerNames('{workspace}', '{agent}');
export const subjectOfEvent = (type: string) => eventSubject('{workspace}', '{agent}', type);
export const subjectOfRequest = (operation: RunnerOperation) => `${NAMES.requestPrefix}.${operation}`;

const SUMMARIES: Record<RunnerOperation, string> = {
  open: 'Ask. The same task key and call id give the same gate.',
  wait: 'Wait until a gate is not pending, or for `wait` seconds',
  claim: 'Spend an approval, just before the action runs, or wait for one and spend it',
  outcome: 'Say how the action went',
  withdrawal: 'Give up on a gate',
};

const DESCRIPTION = `What a runner may send to Holdpoint over NATS, and the events that Holdpoint publishes. Operations are named from Holdpoint's side. The events are kept in the JetStream stream \`${NAMES.events.stream}\`, whose sequence is their position; an agent reads its own from the pull consumer \`${NAMES.events.consumer}\`. Skip the types and fields that you do not know.`;

const RequestHeaders = z.object({
  Authorization: z.string().describe("`Bearer` and the agent's token"),
  traceparent: z.string().optional(),
});
const ReplyHeaders = z.object({
  'Holdpoint-Status': z.string().describe('The status that HTTP would have given'),
});
const CloudEvent = Envelope.extend({ subject: z.string(), time: Time }).meta({ id: 'CloudEvent' });

const ref = (...path: string[]) => ({ $ref: ['#', ...path].join('/') });

/** The runner's subjects and the events as AsyncAPI 3. What services ask of each other is private, and left out. */
export function asyncApiDocument(): object {
  const schemas: Record<string, unknown> = {};
  // Nested, so that a named schema becomes a reference. AsyncAPI's schemas extend draft 7.
  const use = (schema: z.ZodType) => {
    const options = { io: 'input', target: 'draft-7', unrepresentable: 'any' } as const;
    const text = JSON.stringify(z.toJSONSchema(z.object({ schema }), options));
    const { definitions, properties } = JSON.parse(
      text.replaceAll('#/definitions/', '#/components/schemas/'),
    ) as { definitions?: object; properties: { schema: object } };
    Object.assign(schemas, definitions);
    return properties.schema;
  };

  const parameters = {
    workspace: ref('components', 'parameters', 'workspace'),
    agent: ref('components', 'parameters', 'agent'),
  };
  const channels: Record<string, object> = {};
  const operations: Record<string, object> = {};

  for (const name of RUNNER_OPERATIONS) {
    const headers = use(RequestHeaders);
    const messages = {
      request: { headers, payload: use(RUNNER_REQUESTS[name]) },
      ...(name === 'open' && { cloudEvent: { headers, payload: use(WrappedGateRequest) } }),
    };
    channels[name] = { address: subjectOfRequest(name), parameters, messages };
    operations[name] = {
      action: 'receive',
      summary: SUMMARIES[name],
      channel: ref('channels', name),
      reply: { channel: ref('channels', 'inbox') },
    };
  }
  channels.inbox = {
    address: null,
    description: `The request's reply subject, under \`${NAMES.inboxPrefix}\`.`,
    messages: {
      gate: { headers: use(ReplyHeaders), payload: use(Gate) },
      problem: { headers: use(ReplyHeaders), payload: use(Problem) },
    },
  };

  const publish = (type: string, message: object) => {
    channels[type] = { address: subjectOfEvent(type), parameters, messages: { event: message } };
    operations[type] = { action: 'send', channel: ref('channels', type) };
  };
  for (const [type, data] of Object.entries(EVENTS)) {
    const payload = { allOf: [use(CloudEvent), use(z.object({ type: z.literal(type), data }))] };
    publish(type, { name: type, contentType: 'application/cloudevents+json', payload });
  }
  publish(TOMBSTONE, { summary: 'Stands at the position of an erased event', payload: use(Tombstone) });

  return {
    asyncapi: '3.0.0',
    info: { title: 'Holdpoint', version: '1', description: DESCRIPTION, license: { name: 'Apache-2.0' } },
    defaultContentType: 'application/json',
    servers: {
      broker: {
        host: '{host}',
        protocol: 'nats',
        variables: { host: { description: 'From the `url` that `holdpoint agents nats-user` prints' } },
        security: [{ type: 'userPassword' }],
      },
    },
    channels,
    operations,
    components: {
      parameters: {
        workspace: { description: "The workspace's name" },
        agent: { description: `The agent's name, or \`${NO_AGENT}\` for an event that belongs to no agent` },
      },
      schemas,
    },
  };
}
