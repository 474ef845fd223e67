/** What the command, the broker, the database and the deployments know of the service in `apps/NAME`. */
export interface Service {
  name: string;
  /** The Postgres schema that it owns. */
  schema?: string;

  // Its secret settings. The others are read from its zod schema.
  /** Made for it, by `up` or by deploy/make-secrets.sh. */
  key?: KeyName;
  /** It runs only where the operator gives these. */
  tokens?: string[];
  /** It runs without these too. */
  secrets?: string[];

  // Its subjects. It also answers those under `holdpoint.service.NAME`.
  /** What it asks for, under `holdpoint.service`. */
  asks?: string[];
  /** It has a consumer on each workspace's stream. */
  consumesEvents?: boolean;
  /** What else it sends to. */
  publishes?: string[];

  /** It answers runners and people, so it alone has a public port. */
  servesApi?: boolean;
  /** It has no way out of the deployment's own network. */
  isEnclosed?: boolean;
  /** The chart leaves it off, since it does nothing until it is set up. */
  isIdleByDefault?: boolean;
  /** It runs the card loop, and this is recorded as `via`. */
  platform?: string;
  /** People link their accounts to its bot, and decide there. */
  hasBot?: boolean;
  /** It has no team channels, and tells each person only of what they may decide. */
  isPersonal?: boolean;
}

export const KEY_VARIABLES = {
  digest: 'HOLDPOINT_DIGEST_KEYS',
  signing: 'HOLDPOINT_SIGNING_KEY',
  webhook: 'HOLDPOINT_WEBHOOK_KEYS',
};
export type KeyName = keyof typeof KEY_VARIABLES;

export const schemaOfPlatform = (platform: string) => `notifier_${platform}`;

/** A notifier that only sends. It may read what a card shows, and can speak for nobody. */
export function notices(platform: string, ...tokens: string[]): Service {
  // The broker keeps each notifier to its own platform's name, which is how gate-service knows who asks.
  const asks = ['read-card-facts', 'read-audience', 'list-pending', 'report-delivery'];
  return {
    name: `notifier-${platform}`,
    schema: schemaOfPlatform(platform),
    tokens,
    asks: asks.map((command) => `gate-service.${platform}.${command}`),
    consumesEvents: true,
    platform,
  };
}

/** One that only sends, to each person by themselves. `asks` are its commands beyond those of `notices`. */
export function personal(platform: string, token: string, ...asks: string[]): Service {
  const service = notices(platform, token);
  const more = asks.map((command) => `gate-service.${platform}.${command}`);
  return { ...service, asks: [...service.asks!, ...more], isPersonal: true };
}

/** A notifier whose cards are edited and tapped. */
export const chat = (platform: string, ...tokens: string[]): Service => ({
  ...notices(platform, ...tokens),
  asks: [`gate-service.${platform}.*`],
  hasBot: true,
});
