// All that is said to the provider.
import { CALLBACK_PATH } from '@holdpoint/contracts';
import * as oidc from 'openid-client';
import { z } from 'zod';
import type { Settings } from '../../settings';
import type { Account, Word } from './standing';

const TIMEOUT_SECONDS = 10;
const SCOPES = 'openid email profile offline_access';

/** What only the browser that began a sign-in has, in a cookie. */
export const Attempt = z.object({
  state: z.string().min(1),
  nonce: z.string().min(1),
  verifier: z.string().min(1),
  asksConsent: z.boolean(),
});
export type Attempt = z.infer<typeof Attempt>;

export interface Departure {
  url: string;
  attempt: string;
}

type Tokens = oidc.TokenEndpointResponse & oidc.TokenEndpointResponseHelpers;

export class Provider {
  private discovered: Promise<oidc.Configuration> | undefined;

  constructor(private readonly settings: Settings) {}

  async begin(asksConsent: boolean): Promise<Departure> {
    const configuration = await this.configuration();
    const [state, nonce, verifier] = [oidc.randomState(), oidc.randomNonce(), oidc.randomPKCECodeVerifier()];
    const hasGroups = configuration.serverMetadata().scopes_supported?.includes('groups');
    const url = oidc.buildAuthorizationUrl(configuration, {
      redirect_uri: this.callback().href,
      scope: this.settings.HOLDPOINT_OIDC_SCOPES ?? (hasGroups ? `${SCOPES} groups` : SCOPES),
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      state,
      nonce,
      ...(asksConsent && { prompt: 'consent' }),
    });
    return {
      url: url.href,
      attempt: JSON.stringify({ state, nonce, verifier, asksConsent } satisfies Attempt),
    };
  }

  async finish(attempt: Attempt, query: string): Promise<{ word: Word; refreshToken: string | undefined }> {
    const tokens = await oidc.authorizationCodeGrant(await this.configuration(), this.callback(query), {
      pkceCodeVerifier: attempt.verifier,
      expectedState: attempt.state,
      expectedNonce: attempt.nonce,
    });
    const { iss: issuer, sub: subject } = tokens.claims()!;
    return { word: await this.wordOn({ issuer, subject }, tokens), refreshToken: tokens.refresh_token };
  }

  /** `keep` gets the next refresh token before anything else can fail, since the last may now be spent. */
  async askAgain(account: Account, refreshToken: string, keep: (next: string) => Promise<void>) {
    const configuration = await this.configuration();
    if (configuration.serverMetadata().issuer !== account.issuer)
      throw new Error('The account is of another provider than HOLDPOINT_OIDC_ISSUER');
    const tokens = await oidc.refreshTokenGrant(configuration, refreshToken);
    await keep(tokens.refresh_token ?? refreshToken);
    if ((tokens.claims()?.sub ?? account.subject) !== account.subject)
      throw new Error('The provider answered about another account');
    return this.wordOn(account, tokens);
  }

  /** Some providers put groups only in the ID token, and some only in the user's information, which is fresher. */
  private async wordOn({ issuer, subject }: Account, tokens: Tokens): Promise<Word> {
    const configuration = await this.configuration();
    const information = configuration.serverMetadata().userinfo_endpoint
      ? await oidc.fetchUserInfo(configuration, tokens.access_token, subject)
      : {};
    return { issuer, subject, sources: [information, tokens.claims() ?? {}] };
  }

  private callback(query = ''): URL {
    return Object.assign(new URL(CALLBACK_PATH, this.settings.HOLDPOINT_PUBLIC_URL), { search: query });
  }

  private configuration(): Promise<oidc.Configuration> {
    return (this.discovered ??= this.discover().catch((error: unknown) => {
      this.discovered = undefined;
      throw error;
    }));
  }

  private async discover(): Promise<oidc.Configuration> {
    const {
      HOLDPOINT_OIDC_ISSUER: issuer,
      HOLDPOINT_OIDC_CLIENT_ID: id,
      HOLDPOINT_OIDC_CLIENT_SECRET: secret,
    } = this.settings;
    if (!issuer) throw new Error('HOLDPOINT_OIDC_ISSUER is not set');
    const url = new URL(issuer);
    const authenticate: oidc.ClientAuth = (server, ...request) => {
      const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
      return (takesPost ? oidc.ClientSecretPost : oidc.ClientSecretBasic)(secret)(server, ...request);
    };
    return oidc.discovery(url, id!, undefined, authenticate, {
      timeout: TIMEOUT_SECONDS,
      // The settings take http only on loopback.
      execute: [
        oidc.enableNonRepudiationChecks,
        ...(url.protocol === 'http:' ? [oidc.allowInsecureRequests] : []),
      ],
    });
  }
}

/** The standard's code for why the provider said no. Anything else may be text from a link that someone made up. */
export function refusalIn(error: unknown): string | undefined {
  const isRefusal =
    error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError;
  return isRefusal ? (/^[a-z_]{1,40}$/.exec(error.error)?.[0] ?? 'unknown') : undefined;
}

/** In words alone: the library's errors carry the provider's whole answer, tokens and all. */
export function causeOf(error: unknown): string {
  const { message, cause } = error as Error;
  const refusal = refusalIn(error);
  if (refusal) return `it said ${refusal}`;
  return cause instanceof Error ? `${message}: ${cause.message}` : message;
}
