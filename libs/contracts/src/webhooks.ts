// Endpoints that are sent the log's events. docs/connect/webhooks.md says how.
import { z } from 'zod';
import { command } from './command';
import { Actor, Id, optional, page, type Page, Slug, text, Time, Via } from './fields';
import { PageQuery } from './queries';
import { ADMIN, type Route } from './route';

/** An event type, or the start of one and then `*`. */
export const matchesEventType = (pattern: string, type: string) =>
  pattern.endsWith('*') ? type.startsWith(pattern.slice(0, -1)) : type === pattern;

const someOf = (item: z.ZodType<string>) => z.array(item).min(1).max(100);

export const NewWebhook = z.strictObject({
  url: text(2000).describe('https, or http to an address that the operator allows'),
  agents: optional(someOf(Slug).describe("Only the events of these agents' tasks and gates")),
  types: optional(someOf(text(100)).describe('Event types. One that ends in `*` is a prefix.')),
});
export type NewWebhook = z.infer<typeof NewWebhook>;

const Filter = z.object({
  agents: z.array(z.string()).nullable().describe('Null for no limit'),
  types: z.array(z.string()).nullable().describe('Null for no limit'),
});

const Status = z
  .enum(['active', 'disabled', 'locked'])
  .describe('`disabled` by an answer of 410, until it takes a ping; `locked` while the server lacks its key');

export const Webhook = z
  .object({
    id: z.string(),
    url: z.string().describe('Only the scheme, host and port while it is locked'),
    status: Status,
    ...Filter.shape,
    createdAt: Time,
  })
  .meta({ id: 'Webhook' });
export type Webhook = z.infer<typeof Webhook>;

const AddedWebhook = Webhook.extend({ secret: z.string().describe('Verifies signatures. Shown this once.') });
export type AddedWebhook = z.infer<typeof AddedWebhook>;

export const WebhookAttempt = z.object({
  at: Time,
  responseStatus: z.int().nullable().describe('Null where no answer came'),
  failure: z.string().nullable().describe('Null where the endpoint took it'),
});
export type WebhookAttempt = z.infer<typeof WebhookAttempt>;

const DeliveryStatus = z.enum(['pending', 'delivered', 'failed', 'erased']);

/** One event on its way to one endpoint. */
export const WebhookDelivery = z
  .object({
    id: z.string(),
    event: z.object({
      id: z.string().describe('Sent as `webhook-id`'),
      type: z.string(),
      subject: z.string(),
      position: z.string(),
    }),
    status: DeliveryStatus.describe('`erased` where the event was erased before it arrived'),
    attempts: z.int(),
    lastAttempt: WebhookAttempt.nullable(),
    nextAttemptAt: Time.nullable(),
    queuedAt: Time,
  })
  .meta({ id: 'WebhookDelivery' });
export type WebhookDelivery = z.infer<typeof WebhookDelivery>;

const deliveryFilter = {
  status: DeliveryStatus.optional(),
  idPrefix: Id.optional().describe('The first characters of the id'),
};

// prettier-ignore
export const WEBHOOK_ROUTES = {
  addWebhook: { at: 'POST /v1/webhooks', summary: 'Send events to a URL from now on', roles: ADMIN, body: NewWebhook, answer: AddedWebhook, status: 201 },
  listWebhooks: { at: 'GET /v1/webhooks', summary: 'List webhooks, newest first, without their secrets', roles: ADMIN, query: PageQuery, answer: page(Webhook) },
  removeWebhook: { at: 'DELETE /v1/webhooks/{id}', summary: 'Remove a webhook and its deliveries', roles: ADMIN, answer: null, status: 204 },
  pingWebhook: { at: 'POST /v1/webhooks/{id}/ping', summary: 'Send a signed test event once, and enable a disabled webhook that takes it', roles: ADMIN, answer: WebhookAttempt },
  listWebhookDeliveries: { at: 'GET /v1/webhooks/{id}/deliveries', summary: "A webhook's deliveries, newest first", roles: ADMIN, query: PageQuery.extend(deliveryFilter), answer: page(WebhookDelivery) },
  redeliverWebhook: { at: 'POST /v1/webhooks/{id}/deliveries/{deliveryId}/redelivery', summary: 'Send a delivery again now, with its retries afresh', roles: ADMIN, answer: WebhookDelivery },
} as const satisfies Record<string, Route>;

const SERVICE = 'notifier-webhook';
const OfWorkspace = z.object({ workspace: Slug });
const OfWebhook = OfWorkspace.extend({ id: z.string() });
const paging = { limit: z.int().min(1), cursor: PageQuery.shape.cursor };

/** What notifier-webhook reads of an event in `WEBHOOK_EVENTS`. */
const WebhookEvent = z.object({
  type: z.string(),
  subject: z.string(),
  position: z.string(),
  data: Filter.partial(),
});
export type WebhookEvent = z.infer<typeof WebhookEvent>;

export const WEBHOOK_COMMANDS = {
  /** Throws if the URL may not be added. Stores nothing. With `isCounted`, the sender has seen that there is room. */
  checkWebhook: command<{ origin: string }>()(
    SERVICE,
    'check',
    OfWorkspace.extend({ url: z.string(), isCounted: z.boolean().optional() }),
  ),
  /** The endpoint gets the events that follow `afterPosition`. With null it is staged, until the log says that it was added. */
  addWebhook: command<AddedWebhook>()(
    SERVICE,
    'add',
    OfWebhook.extend({ url: z.url(), ...Filter.shape, afterPosition: z.int().nullable() }),
  ),
  /** Does now what these events will do when they arrive. They are the newest of their kind, in order. */
  followWebhookEvents: command<object>()(
    SERVICE,
    'follow',
    OfWorkspace.extend({ events: z.array(WebhookEvent) }),
  ),
  listWebhooks: command<Page<Webhook>>()(SERVICE, 'list', OfWorkspace.extend(paging)),
  removeWebhook: command<{ origin: string }>()(SERVICE, 'remove', OfWebhook),
  pingWebhook: command<WebhookAttempt>()(SERVICE, 'ping', OfWebhook),
  listWebhookDeliveries: command<Page<WebhookDelivery>>()(
    SERVICE,
    'list-deliveries',
    OfWebhook.extend({ ...paging, ...deliveryFilter }),
  ),
  redeliverWebhook: command<WebhookDelivery>()(
    SERVICE,
    'redeliver',
    OfWebhook.extend({ deliveryId: z.string() }),
  ),
};

const WebhookChange = z.object({
  origin: z.string().describe("The URL's scheme, host and port. Its path or query may be a secret."),
  by: Actor,
  via: Via,
});

/** Their subject is the webhook's id. */
export const WEBHOOK_EVENTS = {
  'holdpoint.webhook.added.v1': WebhookChange.extend(Filter.shape),
  'holdpoint.webhook.changed.v1': WebhookChange.extend(Filter.shape),
  'holdpoint.webhook.removed.v1': WebhookChange,
};
