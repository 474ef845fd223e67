import { ProblemError, type Role } from '@holdpoint/contracts';
import { Inject, Injectable } from '@nestjs/common';
import { Changes } from '../live/changes';
import { SETTINGS, type Settings } from '../settings';
import { Store } from '../store/store';
import { accessEnded, type Caller, lackOfRole } from './caller';
import { findPass, spendPass, type TokenRef } from './passes';
import { hasExpired, holderOfToken, type TokenHolder } from './principals';
import { RateLimit } from './rate-limit';
import { hashToken, isToken, newPassword } from './secrets';
import { noteUse } from './tokens';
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
  principal: Promise<TokenHolder | undefined>;
  untilMs: number;
  /** Of access, when the look-up began. */
  version: number;
  /** The secret has been valid before, so nobody made it up. */
  isKnown: boolean;
}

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
  async admit(credential: Credential, needsRole: readonly Role[] = []): Promise<Caller> {
    const caller = await this.identify(credential);
    this.rateLimit.spend(caller.id);
    return inRole(caller, needsRole);
  }

  /** After a wait, for a body or for an answer, in which their access may have ended. */
  async readmit(credential: Credential, { needsRole }: Caller): Promise<Caller> {
    return inRole(await this.identify(credential), needsRole);
  }

  async identify({ authorization, session, via }: Credential): Promise<Caller> {
    const isSession = authorization === undefined && session !== undefined;
    const lent = authorization && this.lent.get(authorization);
    if (lent) return lent;
    const principal = await (isSession ? this.ofSession(session) : this.ofBearer(authorization));
    const shown = isSession ? { session } : {};
    if (!principal || hasExpired(principal)) throw accessEnded({ via, proof: shown });
    return { via, proof: { tokenId: principal.tokenId, ...shown }, needsRole: [], ...principal };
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

  private async ofBearer(authorization = ''): Promise<TokenHolder | undefined> {
    const token = /^Bearer {1,8}(\S{1,512}) {0,8}$/i.exec(authorization)?.[1];
    if (!token)
      throw new ProblemError('unauthenticated', 'Send a token in the header "Authorization: Bearer TOKEN".');
    if (!isToken(token)) return undefined;
    const hash = hashToken(token);
    return this.cached(hash, async () => {
      const query = 'SELECT workspace, token_id AS "tokenId" FROM gate.token_hashes WHERE hash = $1';
      return (await this.store.database.query<TokenRef>(query, [hash]))[0];
    });
  }

  private ofSession(session: string): Promise<TokenHolder | undefined> {
    return this.cached(`session ${hashToken(session)}`, () =>
      findPass(this.store.database, 'session', session),
    );
  }

  // The promise is cached, not its result: a look-up that began before a revocation is then forgotten with the rest.
  private cached(key: string, find: () => Promise<TokenRef | undefined>): Promise<TokenHolder | undefined> {
    const last = this.cache.get(key);
    if (last?.version === this.version && last.untilMs > performance.now()) return last.principal;
    const isKnown = last?.isKnown ?? false;
    const principal = (isKnown ? find() : this.strangers.pass(find)).then(async (ref) => {
      const holder = await holderOfToken(this.store.database, ref);
      // Only for the list of tokens, so no request waits for it or fails by it.
      if (holder && !hasExpired(holder)) noteUse(this.store.database, holder).catch(() => undefined);
      return holder;
    });
    const entry = { principal, untilMs: performance.now() + CACHE_MS, version: this.version, isKnown };
    this.cache.set(key, entry);
    principal.then(
      (found) => (found ? (entry.isKnown = true) : this.cache.delete(key)),
      () => (isKnown ? (entry.untilMs = 0) : this.cache.delete(key)),
    );
    return principal;
  }
}

function inRole(caller: Caller, needsRole: readonly Role[]): Caller {
  const barred = lackOfRole(caller, needsRole);
  if (barred) throw barred;
  return { ...caller, needsRole };
}
