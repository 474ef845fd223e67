import { type Holder, type Me, ProblemError, type SignedIn } from '@holdpoint/contracts';
import { groupsOf, isAway } from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Directory, EntryKind } from '../directory';
import { type Caller, type Proof, rootOf } from './caller';
import { vouchedUntil } from './vouches';

/** What a request shows of its sender. Over NATS there is no `request`. */
export interface Credential {
  authorization?: string;
  via: string;
  request?: FastifyRequest;
}

export type ProofHolder = Holder & {
  expiresAt?: string | null;
  /** What the log keeps of the proof, where that is not its method and its id. */
  signedIn?: SignedIn;
};

type Rights = Me & Pick<Caller, 'expiresAt' | 'signedIn'>;

/** One way to show who you are. A provider adds itself to `SignInMethods`, and nothing else need know of it. */
export interface SignInMethod {
  readonly name: string;
  /** Its secret, if the request has one of this kind. */
  secretIn?(credential: Credential): string | undefined;
  find?(secret: string): Promise<Proof | undefined>;
  /** Undefined once the proof has ended. It is asked again under the lock, for every command. */
  holderOf(proof: Proof, directory: Directory): Promise<ProofHolder | undefined>;
  /** The kind of directory entry that a proof's id names, so that it is loaded with the lock. */
  readonly entryKind?: EntryKind;
  noteUse?(proof: Proof): Promise<unknown>;
  /** Why it does not work, and what to do. */
  refusal(via: string): string;
}

@Injectable()
export class SignInMethods extends Map<string, SignInMethod> {
  add(method: SignInMethod): void {
    this.set(method.name, method);
  }

  /** The proof's holder with the rights that they have now, or undefined if either has gone. */
  async rightsOf(proof: Proof, directory: Directory): Promise<Rights | undefined> {
    const holder = await this.get(proof.method)?.holderOf(proof, directory);
    const found = holder && (await directory.find(holder.type, holder.name));
    if (!found) return undefined;
    const { type, name, expiresAt = null } = holder;
    const root = rootOf(proof);
    const signedIn = holder.signedIn ?? { method: root.method, id: root.id };
    const who = { workspace: proof.workspace, type, id: found.id, name, expiresAt, signedIn };
    if (!('roles' in found)) return { ...who, roles: ['agent'], agents: [name], groups: [] };
    if (found.suspended) return undefined;
    // Someone of the company has rights only while its provider vouches for them, whichever proof they show.
    if (found.identity) {
      const until = await vouchedUntil(directory, found.identity);
      if (!until) return undefined;
      if (!expiresAt || until < expiresAt) who.expiresAt = until;
    }
    const groups = groupsOf(await directory.groups(), name);
    // Only shown, and a change of it ends their feed. A verdict is judged by the roster and the database's clock.
    const away = (await directory.absences()).filter(
      (each) => each.cover === name && isAway(each, new Date().toISOString()),
    );
    const covers = away.length > 0 ? away.map(({ person }) => person) : undefined;
    return { ...who, roles: found.roles, agents: found.agents, email: found.email, groups, covers };
  }

  refusal(method: string, via: string): ProblemError {
    return new ProblemError('unauthenticated', this.get(method)!.refusal(via));
  }
}
