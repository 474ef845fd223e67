import { ProblemError, type Token } from '@holdpoint/contracts';
import { Inject, Injectable } from '@nestjs/common';
import { Changes } from '../live/changes';
import { SETTINGS, type Settings } from '../settings';
import type { Directory } from '../store/directory';
import { Store } from '../store/store';
import type { Caller } from './caller';
import { RateLimit } from './rate-limit';
import { hashToken, isToken } from './secrets';

/** A change of access clears every replica's cache at once. This bounds the harm if that message is lost. */
const CACHE_MS = 5000;

interface Known {
  caller: Omit<Caller, 'via'>;
  expiresAt: string | null;
}

const unauthenticated = (detail: string) => new ProblemError('unauthenticated', detail);
const unknownToken = () =>
  unauthenticated(
    'The token is unknown, revoked or expired. Check HOLDPOINT_TOKEN, or ask an admin for a new one.',
  );

@Injectable()
export class Authenticator {
  private readonly cache = new Map<string, { known: Promise<Known>; untilMs: number }>();
  private readonly rateLimit: RateLimit;

  constructor(
    private readonly store: Store,
    changes: Changes,
    @Inject(SETTINGS) settings: Settings,
  ) {
    this.rateLimit = new RateLimit(settings.HOLDPOINT_RATE_LIMIT);
    changes.onAccessChange(() => this.cache.clear());
  }

  /** Identifies the sender of a new request, and counts it against their rate limit. */
  async admit(authorization: string | undefined, via: string): Promise<Caller> {
    const caller = await this.identify(authorization, via);
    this.rateLimit.spend(caller.id);
    return caller;
  }

  async identify(authorization: string | undefined, via: string): Promise<Caller> {
    const token = /^Bearer {1,8}(\S{1,512}) {0,8}$/i.exec(authorization ?? '')?.[1];
    if (!token) throw unauthenticated('Send a token in the header "Authorization: Bearer TOKEN".');
    if (!isToken(token)) throw unknownToken();

    const { caller, expiresAt } = await this.lookUp(hashToken(token));
    if (expiresAt && Date.parse(expiresAt) <= Date.now()) throw unknownToken();
    return { ...caller, via };
  }

  // The promise is cached, not its result: a look-up that began before a revocation is then forgotten with the rest.
  private lookUp(hash: string): Promise<Known> {
    const cached = this.cache.get(hash);
    if (cached && cached.untilMs > performance.now()) return cached.known;
    const known = this.load(hash);
    this.cache.set(hash, { known, untilMs: performance.now() + CACHE_MS });
    known.catch(() => this.cache.delete(hash));
    return known;
  }

  private async load(hash: string): Promise<Known> {
    const [row] = await this.store.database.query<{ workspace: string; token_id: string; id_salt: string }>(
      `SELECT workspace, token_id, id_salt FROM gate.token_hashes JOIN gate.workspaces ON name = workspace WHERE hash = $1`,
      [hash],
    );
    if (!row) throw unknownToken();
    const directory = this.store.directory(row.workspace);
    const token = await directory.find('token', row.token_id);
    const principal = token && !token.revokedAt && (await principalOf(directory, token));
    if (!principal) throw unknownToken();
    const { patterns = [] } = (await directory.find('masking', 'masking')) ?? {};
    return {
      caller: { workspace: row.workspace, ...principal, idSalt: row.id_salt, patterns },
      expiresAt: token.expiresAt,
    };
  }
}

async function principalOf(directory: Directory, { holder: { type, name } }: Token) {
  if (type === 'agent') {
    const agent = await directory.find('agent', name);
    return agent && { type, id: agent.id, name, roles: ['agent' as const], agents: [name], groups: [] };
  }
  const person = await directory.find('person', name);
  const groups = (await directory.all('group'))
    .filter(({ members }) => members.includes(name))
    .map((group) => group.name);
  return person && { type, id: person.id, name, roles: person.roles, agents: person.agents, groups };
}
