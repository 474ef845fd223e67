import type { Holder } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { Directory } from '../store/directory';
import type { Caller } from './caller';
import type { TokenRef } from './passes';

type Principal = Omit<Caller, 'via' | 'proof' | 'needsRole'>;
export type TokenHolder = Principal & { tokenId: string; expiresAt: string | null };

/** Undefined where the token is revoked or its holder has been removed. */
export async function holderOfToken(sql: Sql, ref: TokenRef | undefined): Promise<TokenHolder | undefined> {
  const token = ref && (await new Directory(sql, ref.workspace).find('token', ref.tokenId));
  const principal = token && !token.revokedAt && (await principalOf(sql, ref.workspace, token.holder));
  return principal ? { ...principal, tokenId: token.id, expiresAt: token.expiresAt } : undefined;
}

export const hasExpired = ({ expiresAt }: TokenHolder) =>
  expiresAt !== null && Date.parse(expiresAt) <= Date.now();

export async function principalOf(
  sql: Sql,
  workspace: string,
  { type, name }: Holder,
): Promise<Principal | undefined> {
  const directory = new Directory(sql, workspace);
  const found = await directory.find(type, name);
  if (!found) return undefined;
  const rights =
    'roles' in found
      ? { roles: found.roles, agents: found.agents, groups: await directory.groupsOf(name) }
      : { roles: ['agent' as const], agents: [name], groups: [] };
  const settings = { idSalt: await directory.idSalt(), patterns: await directory.patterns() };
  return { workspace, type, id: found.id, name, ...rights, ...settings };
}
