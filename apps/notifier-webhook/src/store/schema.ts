import { migrationsOf } from '@holdpoint/database';

const migrations = migrationsOf({
  CreateWebhooks1798000000000: `
      CREATE TABLE webhook.endpoints (
        id text PRIMARY KEY,
        number bigint GENERATED ALWAYS AS IDENTITY,
        workspace text NOT NULL,
        url text NOT NULL,
        secret text NOT NULL,
        agents text[],
        types text[],
        -- Events up to here are not for it: they came before it, or their deliveries have been forgotten.
        after_position bigint NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX endpoints_of_workspace ON webhook.endpoints (workspace, number);

      -- Points at an event, and holds none of its text.
      CREATE TABLE webhook.deliveries (
        -- Made from the endpoint's id and the event's, so an event that comes again adds nothing.
        id text PRIMARY KEY,
        number bigint GENERATED ALWAYS AS IDENTITY,
        endpoint text NOT NULL REFERENCES webhook.endpoints ON DELETE CASCADE,
        position bigint NOT NULL,
        event_id text NOT NULL,
        type text NOT NULL,
        subject text NOT NULL,
        status text NOT NULL DEFAULT 'pending',
        attempts integer NOT NULL DEFAULT 0,
        -- Since it was last queued: its place in the schedule of retries.
        failures integer NOT NULL DEFAULT 0,
        last_attempt json,
        -- While a replica has the lease, when that runs out.
        next_at timestamptz DEFAULT now(),
        lease uuid,
        queued_at timestamptz NOT NULL DEFAULT now(),
        CHECK ((status = 'pending') = (next_at IS NOT NULL))
      );
      CREATE INDEX deliveries_due ON webhook.deliveries (endpoint, next_at, number) WHERE next_at IS NOT NULL;
      CREATE INDEX deliveries_listed ON webhook.deliveries (endpoint, number);
      CREATE INDEX deliveries_of_event ON webhook.deliveries (position);
      CREATE INDEX deliveries_by_age ON webhook.deliveries (queued_at)`,
  /** Whoever migrates has no key, so the service seals what is there when it next starts. */
  SealWebhooks1798700000000: `
      ALTER TABLE webhook.endpoints
        -- The scheme, host and port, which the log has too.
        ADD origin text,
        -- The URL and the secret, sealed with the key that is named.
        ADD target text,
        ADD key_id text,
        ADD is_disabled boolean NOT NULL DEFAULT false;
      UPDATE webhook.endpoints SET origin = substring(url FROM '^[a-z]+://[^/]+'),
        target = json_build_object('url', url, 'secret', secret)::text;
      ALTER TABLE webhook.endpoints DROP url, DROP secret, ALTER origin SET NOT NULL, ALTER target SET NOT NULL`,
  StageWebhooks1798700000140: `
      ALTER TABLE webhook.endpoints
        -- Null while it is staged: the log does not name it yet, and may never.
        ALTER after_position DROP NOT NULL,
        -- The filter before its last change, and the position of that change.
        ADD former jsonb`,
});

export const webhookSchema = { schema: 'webhook', migrations };
