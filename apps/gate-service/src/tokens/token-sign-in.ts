import { type ListedToken, ProblemError, type Token } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import {
  type Caller,
  type Credential,
  hashToken,
  type Proof,
  type ProofHolder,
  rootOf,
  type SignInMethod,
  SignInMethods,
} from '../callers';
import type { Directory } from '../directory';

/** Signing in with `Authorization: Bearer TOKEN`. */
@Injectable()
export class TokenSignIn implements SignInMethod {
  readonly name = 'token';
  readonly entryKind = 'token';

  constructor(
    private readonly database: Database,
    private readonly methods: SignInMethods,
  ) {
    methods.add(this);
  }

  secretIn({ authorization = '', via }: Credential): string | undefined {
    const token = /^Bearer {1,8}(\S{1,512}) {0,8}$/i.exec(authorization)?.[1];
    // What cannot be a token is worth no look-up.
    if (token && !/^hp_[A-Za-z0-9]{43}$/.test(token))
      throw new ProblemError('unauthenticated', this.refusal(via));
    return token;
  }

  async find(token: string): Promise<Proof | undefined> {
    const query = `SELECT workspace, 'token' AS method, token_id AS id FROM gate.token_hashes WHERE hash = $1`;
    const [proof] = await this.database.query<Proof>(query, [hashToken(token)]);
    // What `holdpoint login` keeps is a session in a token's form.
    return proof ?? this.methods.get('session')?.find?.(token);
  }

  async holderOf({ id }: Proof, directory: Directory): Promise<ProofHolder | undefined> {
    const token = await directory.find('token', id);
    if (!token || token.revokedAt) return undefined;
    const signedIn = {
      method: token.isInvitation ? 'invitation' : token.bridgeFor ? 'bridge' : this.name,
      id,
    };
    return { ...token.holder, expiresAt: token.expiresAt, signedIn };
  }

  noteUse({ workspace, id }: Proof): Promise<unknown> {
    return this.database.query(
      `UPDATE gate.token_hashes SET last_used_at = now()
       WHERE workspace = $1 AND token_id = $2 AND (last_used_at IS NULL OR last_used_at < now() - interval '50 seconds')`,
      [workspace, id],
    );
  }

  async withUse({ workspace, proof }: Caller, tokens: Token[]): Promise<ListedToken[]> {
    const rows = await this.database.query<{ id: string; at: Date | null }>(
      'SELECT token_id AS id, last_used_at AS at FROM gate.token_hashes WHERE workspace = $1 AND token_id = ANY($2)',
      [workspace, tokens.map(({ id }) => id)],
    );
    const used = new Map(rows.map(({ id, at }) => [id, at?.toISOString()]));
    return tokens.map((token) => ({
      ...token,
      lastUsedAt: used.get(token.id) ?? null,
      isCurrent: token.id === rootOf(proof).id,
    }));
  }

  refusal(via: string): string {
    const remedy = via === 'web' ? 'Check that all of it was pasted' : 'Check HOLDPOINT_TOKEN';
    const login = via === 'cli' ? ' If you signed in with `holdpoint login`, run it again.' : '';
    return `The token is unknown, revoked or expired. ${remedy}, or ask an admin for a new one.${login}`;
  }
}
