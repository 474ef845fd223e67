import { ProblemError, type Role } from '@holdpoint/contracts';
import { Inject, Injectable } from '@nestjs/common';
import { Changes } from '../changes';
import { Directories } from '../directory';
import { SETTINGS, type Settings } from '../settings';
import { type Caller, inRole, type Proof, rootOf } from './caller';
import { RateLimit } from './rate-limit';
import { hashToken, newPassword } from './secrets';
import { type Credential, SignInMethods } from './sign-in';
import { Turnstile } from './turnstile';

/** A change of access outdates every replica's cache at once. This bounds the harm if that message is lost. */
const CACHE_MS = 5000;

type Identity = Omit<Caller, 'via' | 'needsRole'>;

interface Cached {
  identity: Promise<Identity | undefined>;
  untilMs: number;
  /** Of access, when the look-up began. */
  version: number;
  /** The secret has been valid before, so nobody made it up. */
  isKnown: boolean;
}

/** Finds out who sent a request, by whichever sign-in method it uses. */
@Injectable()
export class Authenticator {
  /** For looking up a secret that anyone may have sent. */
  readonly strangers = new Turnstile();
  private readonly cache = new Map<string, Cached>();
  private readonly lent = new Map<string, Caller>();
  private readonly rateLimit: RateLimit;
  private version = 0;

  constructor(
    private readonly methods: SignInMethods,
    private readonly directories: Directories,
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

  /** For a proof that came by other means than a request's headers. */
  async callerOf(proof: Proof | undefined, via: string): Promise<Caller | undefined> {
    return asCaller(await this.identityOf(proof), via);
  }

  /** Gives `work` an `Authorization` header that means `caller`, in this process and only while it runs. */
  async lend<T>(caller: Caller, work: (authorization: string) => Promise<T>): Promise<T> {
    const authorization = `Lent ${newPassword()}`;
    this.lent.set(authorization, caller);
    return work(authorization).finally(() => this.lent.delete(authorization));
  }

  private async identify(credential: Credential): Promise<Caller> {
    const lent = this.lent.get(credential.authorization ?? '');
    if (lent) return lent;
    for (const method of this.methods.values()) {
      const secret = method.secretIn?.(credential);
      if (secret === undefined) continue;
      const identity = await this.cached(`${method.name} ${hashToken(secret)}`, () => method.find!(secret));
      const caller = asCaller(identity, credential.via);
      if (caller) return caller;
      throw this.methods.refusal(method.name, credential.via);
    }
    throw new ProblemError('unauthenticated', 'Send a token in the header "Authorization: Bearer TOKEN".');
  }

  private async identityOf(proof: Proof | undefined): Promise<Identity | undefined> {
    if (!proof) return undefined;
    const directory = this.directories.of(proof.workspace);
    const rights = await this.methods.rightsOf(proof, directory);
    if (!rights) return undefined;
    // It is only shown, so no request waits for it or fails by it.
    if (!hasExpired(rights))
      this.methods
        .get(rootOf(proof).method)
        ?.noteUse?.(rootOf(proof))
        .catch(() => undefined);
    return { ...rights, proof, idSalt: await directory.idSalt(), patterns: await directory.patterns() };
  }

  // The promise is cached, not its result: a look-up that began before a revocation is then forgotten with the rest.
  private cached(key: string, find: () => Promise<Proof | undefined>): Promise<Identity | undefined> {
    const last = this.cache.get(key);
    if (last?.version === this.version && last.untilMs > performance.now()) return last.identity;
    const isKnown = last?.isKnown ?? false;
    const identity = (isKnown ? find() : this.strangers.pass(find)).then((proof) => this.identityOf(proof));
    const entry = { identity, untilMs: performance.now() + CACHE_MS, version: this.version, isKnown };
    this.cache.set(key, entry);
    identity.then(
      (found) => (found ? (entry.isKnown = true) : this.cache.delete(key)),
      () => (isKnown ? (entry.untilMs = 0) : this.cache.delete(key)),
    );
    return identity;
  }
}

const hasExpired = ({ expiresAt }: Pick<Caller, 'expiresAt'>) =>
  expiresAt !== null && Date.parse(expiresAt) <= Date.now();

const asCaller = (identity: Identity | undefined, via: string): Caller | undefined =>
  identity && !hasExpired(identity) ? { via, needsRole: [], ...identity } : undefined;
