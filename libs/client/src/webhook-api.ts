import type * as api from '@holdpoint/contracts';
import { HoldpointApi } from './api';
import type { CallOptions, PageOptions } from './inputs';
import type { Listing } from './listing';

export interface DeliveryFilter extends PageOptions {
  status?: api.WebhookDelivery['status'];
  idPrefix?: string;
}

/** Adds the routes of webhooks, which are for admins. */
export class WebhookApi extends HoldpointApi {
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
