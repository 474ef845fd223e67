import { ProblemError } from '@holdpoint/contracts';
import { Inject, Injectable } from '@nestjs/common';
import { Changes } from '../live/changes';
import { SETTINGS, type Settings } from '../settings';
import { Store } from '../store/store';
import type { Caller } from './caller';
import { findPass, spendPass, type TokenRef } from './passes';
import { hasExpired, holderOfToken, type Principal } from './principals';
import { RateLimit } from './rate-limit';
import { hashToken, isToken, newPassword } from './secrets';
import { Turnstile } from './turnstile';

/** A change of access outdates every replica's cache at once. This bounds the harm if that message is lost. */
const CACHE_MS = 5000;

/** What a request shows: an `Authorization` header, or else a session's cookie. */
export interface Credential {
  authorization?: string;
  session?: string;
  via: string;
}

interface Cached {
  principal: Promise<Principal | undefined>;
  untilMs: number;
  /** Of access, when the look-up began. */
  version: number;
  /** The secret has been valid before, so nobody made it up. */
  isKnown: boolean;
}

const unauthenticated = (detail: string) => new ProblemError('unauthenticated', detail);
const UNKNOWN_TOKEN =
  'The token is unknown, revoked or expired. Check HOLDPOINT_TOKEN, or ask an admin for a new one.';
const ENDED_SESSION = 'The session has ended. Sign in again: `holdpoint open` prints a link.';

@Injectable()
export class Authenticator {
  private readonly cache = new Map<string, Cached>();
  private readonly strangers = new Turnstile();
  private readonly lent = new Map<string, Caller>();
  private readonly rateLimit: RateLimit;
  private version = 0;

  constructor(
    private readonly store: Store,
    changes: Changes,
    @Inject(SETTINGS) settings: Settings,
  ) {
    this.rateLimit = new RateLimit(settings.HOLDPOINT_RATE_LIMIT);
    changes.onAccessChange(() => this.version++);
  }

  /** Identifies the sender of a new request, and counts it against their rate limit. */
  async admit(credential: Credential): Promise<Caller> {
    const caller = await this.identify(credential);
    this.rateLimit.spend(caller.id);
    return caller;
  }

  async identify({ authorization, session, via }: Credential): Promise<Caller> {
    const isSession = authorization === undefined && session !== undefined;
    const lent = authorization && this.lent.get(authorization);
    if (lent) return lent;
    const principal = await (isSession ? this.ofSession(session) : this.ofBearer(authorization));
    if (!principal || hasExpired(principal)) throw unauthenticated(isSession ? ENDED_SESSION : UNKNOWN_TOKEN);
    return { via, ...principal };
  }

  /** Gives `work` an `Authorization` header that means `caller`, in this process and only while it runs. */
  async lend<T>(caller: Caller, work: (authorization: string) => Promise<T>): Promise<T> {
    const authorization = `Lent ${newPassword()}`;
    this.lent.set(authorization, caller);
    return work(authorization).finally(() => this.lent.delete(authorization));
  }

  /** Spends a pass that anyone may have sent. */
  spend(kind: 'sign-in' | 'session', secret: string): Promise<TokenRef | undefined> {
    return this.strangers.pass(() => spendPass(this.store.database, kind, secret));
  }

  private async ofBearer(authorization = ''): Promise<Principal | undefined> {
    const token = /^Bearer {1,8}(\S{1,512}) {0,8}$/i.exec(authorization)?.[1];
    if (!token) throw unauthenticated('Send a token in the header "Authorization: Bearer TOKEN".');
    if (!isToken(token)) return undefined;
    const hash = hashToken(token);
    return this.cached(hash, async () => {
      const query = 'SELECT workspace, token_id AS "tokenId" FROM gate.token_hashes WHERE hash = $1';
      return (await this.store.database.query<TokenRef>(query, [hash]))[0];
    });
  }

  private ofSession(session: string): Promise<Principal | undefined> {
    return this.cached(`session ${hashToken(session)}`, () =>
      findPass(this.store.database, 'session', session),
    );
  }

  // The promise is cached, not its result: a look-up that began before a revocation is then forgotten with the rest.
  private cached(key: string, find: () => Promise<TokenRef | undefined>): Promise<Principal | undefined> {
    const last = this.cache.get(key);
    if (last?.version === this.version && last.untilMs > performance.now()) return last.principal;
    const isKnown = last?.isKnown ?? false;
    const principal = (isKnown ? find() : this.strangers.pass(find)).then((ref) =>
      holderOfToken(this.store.database, ref),
    );
    const entry = { principal, untilMs: performance.now() + CACHE_MS, version: this.version, isKnown };
    this.cache.set(key, entry);
    principal.then(
      (found) => (found ? (entry.isKnown = true) : this.cache.delete(key)),
      () => (isKnown ? (entry.untilMs = 0) : this.cache.delete(key)),
    );
    return principal;
  }
}
